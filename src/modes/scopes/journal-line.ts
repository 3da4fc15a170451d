// What shims say of a program's requests and jobs. See "Requests and jobs" in docs/shim-protocol.md.
import * as v from "valibot";
import { decodeBase64, encodeUtf8 } from "../../model/bytes.ts";

const text = v.string();
const headers = v.array(v.strictTuple([text, text]));

const FACTS = {
  process: v.object({ worker: v.boolean() }),
  serving: v.object({}),
  exit: v.object({}),
  request: v.object({
    process: text,
    method: text,
    target: text,
    version: v.fallback(v.picklist(["1.0", "1.1", "2"]), "1.1"),
    scheme: v.fallback(v.picklist(["http", "https"]), "http"),
    headers,
    client: v.optional(text),
    listener: v.optional(text),
  }),
  job: v.object({ process: text, name: text }),
  route: v.object({ parameters: v.record(text, text) }),
  "in-end": v.object({}),
  response: v.object({ status: v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(999)), headers }),
  "out-end": v.object({
    rest: v.optional(v.object({ size: v.number(), sha256: text })),
    trailers: v.optional(headers),
  }),
  error: v.object({ type: text, text }),
  end: v.object({ busy: v.boolean() }),
  busy: v.object({}),
  idle: v.object({}),
  sends: v.object({ connection: text, offset: v.optional(v.number()) }),
  listening: v.object({ asked: text, at: text, tls: v.optional(v.boolean()) }),
};

type Facts = { [Kind in keyof typeof FACTS]: { readonly kind: Kind } & v.InferOutput<(typeof FACTS)[Kind]> };

interface Bytes {
  readonly kind: "in" | "out" | "stdout" | "stderr" | "values";
  readonly bytes: Uint8Array;
}

/** `owner` is the id of a scope, or of a process for what that does outside any scope. */
export type JournalLine = { readonly owner: string } & (Facts[keyof Facts] | Bytes);

export type LineOf<Kind extends JournalLine["kind"]> = Extract<JournalLine, { kind: Kind }>;

export interface JournalReader {
  take(line: JournalLine): void;
  /** Called about every 20 ms, once all that was written has been taken. */
  tick(): void;
  onWarning(message: string): void;
}

/** Undefined for a kind that only a later shim writes. Throws for a line that is broken. */
export function parseJournalLine(line: string): JournalLine | undefined {
  const first = line.indexOf(" ");
  const second = line.indexOf(" ", first + 1);
  const [owner, kind, payload] = [line.slice(0, first), line.slice(first + 1, second), line.slice(second + 1)];
  switch (kind) {
    case "values":
      return { owner, kind, bytes: encodeUtf8(`${payload}\n`) };
    case "in":
    case "out":
    case "stdout":
    case "stderr":
      return { owner, kind, bytes: decodeBase64(payload) };
  }
  if (!Object.hasOwn(FACTS, kind)) return undefined;
  // The compiler can't see that the schema and the kind belong together.
  return Object.assign(v.parse(FACTS[kind as keyof Facts], JSON.parse(payload)), { owner, kind }) as JournalLine;
}
