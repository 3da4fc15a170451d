import { readAnyInstance } from "../format/any-instance.ts";
import { bytesSource } from "../format/reader.ts";
import { bodyBytes } from "../inspect/body.ts";
import { concatBytes } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { endingIn, type StdioStream } from "../model/events.ts";
import { type FileVersion, fileChangesOf } from "../model/file-changes.ts";
import { bytesIn, type Call, durationOf, type Run, stdioPieces } from "../model/run.ts";
import { descriptionOf } from "../protocols/protocols.ts";
import { runtime } from "../runtime/runtime.ts";
import { openSource } from "../store/open-run.ts";
import type { Content, Instance, InstanceCall, InstanceFile, InstanceFiles, InstanceMessage } from "./instance.ts";
import { type Given, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, type Path } from "./options/types.ts";

const OPEN_OPTIONS = optionTable({}, ...READING);

export interface OpenOptions extends Given<typeof OPEN_OPTIONS> {}

/** Checks an instance, from a file or from its bytes, and opens it for reading. */
export async function openInstance(
  from: Path | Uint8Array | ArrayBuffer,
  options: OpenOptions = {},
): Promise<Instance> {
  const watch = resolveOptions(OPEN_OPTIONS, options);
  const bytes = from instanceof ArrayBuffer ? new Uint8Array(from) : from;
  const name = bytes instanceof Uint8Array ? "the instance" : instancePath(bytes);
  const source = bytes instanceof Uint8Array ? bytesSource(bytes) : await openSource(runtime, name, watch);
  try {
    return instanceOf(await readAnyInstance(source, runtime.codecs, name, watch), name, source.close);
  } catch (error) {
    source.close();
    throw error;
  }
}

type Pieces = () => Generator<Uint8Array>;

function instanceOf(run: Run, name: string, release: () => void): Instance {
  let isOpen = true;
  function close(): void {
    isOpen = false;
    release();
  }
  // Otherwise a read after closing would work or fail by what happened to be cached.
  const content = (pieces: Pieces): Content =>
    new StoredContent(function* () {
      if (!isOpen) throw new CodeInstancesError("usage", `can't read ${name}: it is closed`);
      yield* pieces();
    });
  const { id, start, exit } = run;
  const calls = run.calls.map((call) => instanceCall(call, content));
  const stdio = (stream: StdioStream): Content => content(() => bytesIn(stdioPieces(run, stream)));
  return {
    id,
    command: start.command,
    ...(start.scope && { scope: start.scope }),
    directory: start.directory,
    labels: start.labels ?? {},
    startedAt: new Date(start.startedAt),
    ending: exit && endingIn(exit),
    calls,
    stdin: stdio("stdin"),
    stdout: stdio("stdout"),
    stderr: stdio("stderr"),
    files: instanceFiles(run, content),
    close,
    [Symbol.iterator]: () => calls.values(),
    [Symbol.dispose]: close,
    [Symbol.asyncDispose]: async () => close(),
  };
}

function instanceCall(call: Call, content: (pieces: Pieces) => Content): InstanceCall {
  const { seq, request, response, failure, events } = call;
  const body = (side: "request" | "response"): Content => content(() => bodyBytes(call, side, runtime.codecs));
  return {
    seq,
    ...(request.role && { role: request.role }),
    time: request.time,
    duration: durationOf(call),
    request: { ...descriptionOf(call).name(call), headers: request.headers, body: body("request") },
    response: response && { status: response.status, headers: response.headers, body: body("response") },
    error: failure?.message,
    messages: events.flatMap((event): InstanceMessage[] => {
      if (event.kind !== "message") return [];
      const from = event.side === "request" ? "program" : "server";
      return [{ from, type: event.type, time: event.time, data: content(() => bytesIn([event.bytes])) }];
    }),
  };
}

function instanceFiles(run: Run, content: (pieces: Pieces) => Content): InstanceFiles | undefined {
  const kept = fileChangesOf(run);
  const file = ({ mode, omitted, bytes }: FileVersion): InstanceFile => ({
    mode,
    content: omitted ? undefined : content(() => bytesIn([bytes])),
    omitted,
  });
  const changes = kept?.changes?.map(({ name, tracked, before, after }) => ({
    path: name,
    tracked,
    before: before && file(before),
    after: after && file(after),
  }));
  return kept && { folder: kept.folder, changes };
}

/** Hands out copies: the pieces that it reads are shared with other readers. */
class StoredContent implements Content {
  readonly #pieces: Pieces;

  constructor(pieces: Pieces) {
    this.#pieces = pieces;
  }

  stream(): ReadableStream<Uint8Array> {
    const pieces = this.#pieces();
    return new ReadableStream({
      pull(controller): void {
        const { done, value } = pieces.next();
        if (done) controller.close();
        else controller.enqueue(new Uint8Array(value));
      },
    });
  }

  async bytes(): Promise<Uint8Array> {
    const pieces = [...this.#pieces()];
    return pieces.length > 1 ? concatBytes(pieces) : new Uint8Array(pieces[0] ?? []);
  }

  async text(): Promise<string> {
    return new TextDecoder().decode(await this.bytes());
  }

  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
}
