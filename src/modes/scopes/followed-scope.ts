import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { Clock } from "../../model/clock.ts";
import type { Ending } from "../../model/events.ts";
import type { FailurePart } from "../../model/exchange.ts";
import { type Header, headerValue, type RequestHead } from "../../model/http.ts";
import type { Scope } from "../../model/scope.ts";
import { shortened } from "../../model/wording.ts";
import type { CallLog } from "../call-log.ts";
import type { Recorder } from "../recorder.ts";
import type { JournalLine, LineOf } from "./journal-line.ts";
import type { Listeners } from "./listeners.ts";

export type Opening = LineOf<"request" | "job">;

/** Where a scope's request, response, output and values go. */
export interface ScopeSink {
  readonly recorder: Pick<Recorder, "serve">;
  onStdio(stream: "stdout" | "stderr", bytes: Uint8Array): void;
  onValues(lines: Uint8Array): void;
  onRoute?(parameters: Readonly<Record<string, string>>): void;
}

/** Work that a shim can't see may follow the response, so a scope is over only after this much silence. */
export const QUIET_MS = 250;
/** Work after the response may be a loop, so it is followed for no longer than this. */
export const LONGEST_AFTERWORK_MS = 300_000;
/** Enough to tell whether an exception has been printed already. */
const REMEMBERED_STDERR = 16 * 1024;
const LONGEST_NAME = 300;
/** Stands for the rest of a response that is too long to keep. */
const REST_TRAILER = "codeinstances-rest";
const CLIENT_LEFT: FailurePart = { kind: "failure", reason: "closed", message: "the client left" };
const BROKEN_OFF: FailurePart = { kind: "failure", reason: "closed", message: "an exception cut the response off" };

export function scopeOf(opening: Opening, earlier: number, listeners: Listeners): Scope {
  if (opening.kind === "job") return { kind: "job", name: opening.name, earlier };
  const { method, target, listener, client } = opening;
  const name = `${method} ${target.replace(/\?.*/s, "")}`;
  const otherListeners = listeners.beside(listener);
  return {
    kind: "request",
    name,
    earlier,
    ...(listener && { listener }),
    ...(otherListeners.length > 0 && { otherListeners }),
    ...(client && { client }),
  };
}

/** One request or job, as its shim tells of it. */
export class FollowedScope {
  readonly opening: Opening;
  /** When the handler or the job's block ended. */
  endedAt: number | undefined;
  /** When it was last heard of. */
  activeAt: number;
  /** How many bytes of its response it has sent. */
  sent = 0;
  /** Calls that are under way. */
  openCalls = 0;
  status: number | undefined;
  readonly #clock: Clock;
  readonly #sink: ScopeSink;
  #served: CallLog | undefined;
  #isBusy = false;
  #isRequestWhole = false;
  #isResponseWhole = false;
  #trailers: Header[] | undefined;
  #exception: string | undefined;
  readonly #traces: string[] = [];
  #stderr = "";

  constructor(opening: Opening, sink: ScopeSink, clock: Clock) {
    this.opening = opening;
    this.#sink = sink;
    this.#clock = clock;
    this.activeAt = clock.now();
    this.#served = opening.kind === "request" ? sink.recorder.serve(headOf(opening)) : undefined;
  }

  /** Whether it has ended, with all the work that it started. */
  get isIdle(): boolean {
    return this.endedAt !== undefined && !this.#isBusy && this.openCalls === 0;
  }

  get isOver(): boolean {
    return this.isIdle && this.#clock.now() - this.activeAt >= QUIET_MS;
  }

  /** Undefined while that is open. A process that dies of the exception, or just after the response, never says `end`. */
  get ending(): Ending | undefined {
    const [{ status }, exception] = [this, this.#exception];
    if (this.endedAt === undefined && exception === undefined && !this.#isResponseWhole) return undefined;
    const isRequest = this.opening.kind === "request";
    const answer = status === undefined ? !exception && (isRequest ? "no response" : "done") : `status ${status}`;
    const hasFailed = exception !== undefined || (isRequest && (status ?? 500) >= 500);
    return { code: hasFailed ? 1 : 0, signal: null, outcome: [answer, exception].filter(Boolean).join(", ") };
  }

  take(line: JournalLine): void {
    // A library's upkeep may read the clock for ever in the scope that happened to start it.
    if (line.kind !== "values") this.activeAt = this.#clock.now();
    switch (line.kind) {
      case "in":
      case "out":
        if (line.kind === "out") this.sent += line.bytes.length;
        this.#served?.add(line.kind === "in" ? "request" : "response", [{ kind: "data", bytes: line.bytes }]);
        break;
      case "in-end":
        if (!this.#isRequestWhole) this.#served?.add("request", [{ kind: "end" }]);
        this.#isRequestWhole = true;
        if (this.#isResponseWhole) this.#endServed();
        break;
      case "response": {
        const { status, headers } = line;
        const version = this.opening.kind === "request" ? this.opening.version : "1.1";
        this.status = status;
        this.#served?.add("response", [{ kind: "response", status, reason: "", version, headers }]);
        break;
      }
      case "out-end":
        this.#isResponseWhole = true;
        this.#trailers = line.trailers;
        if (line.rest)
          this.#trailers = [
            ...(line.trailers ?? []),
            [REST_TRAILER, `${line.rest.size} bytes, sha256:${line.rest.sha256}`],
          ];
        // The rest of a request that was answered early may still come, and nothing is kept after a call's end.
        if (this.#isRequestWhole) this.#endServed();
        break;
      case "stdout":
      case "stderr":
        if (line.kind === "stderr") this.#stderr = (this.#stderr + decodeUtf8(line.bytes)).slice(-REMEMBERED_STDERR);
        this.#sink.onStdio(line.kind, line.bytes);
        break;
      case "values":
        this.#sink.onValues(line.bytes);
        break;
      case "route":
        this.#sink.onRoute?.(line.parameters);
        break;
      case "error":
        this.#exception ??= shortened(line.type, LONGEST_NAME);
        if (!this.#traces.includes(line.text)) this.#traces.push(line.text);
        break;
      case "end":
        this.endedAt = this.activeAt;
        this.#isBusy = line.busy;
        break;
      case "busy":
      case "idle":
        this.#isBusy = line.kind === "busy";
    }
  }

  /** Counts a call as the scope's for as long as it lasts. */
  async during<T>(call: Promise<T>): Promise<T> {
    this.openCalls++;
    try {
      return await call;
    } finally {
      this.openCalls--;
      this.activeAt = this.#clock.now();
    }
  }

  /** Passes on what had to wait until nothing more would come. */
  finish(): void {
    if (this.ending) this.#endServed();
    for (const trace of this.#traces.splice(0)) {
      // A framework may have printed the same trace, with more or fewer of the outer frames.
      const tail = trace.trimEnd().split("\n").slice(-2).join("\n");
      if (!this.#stderr.includes(tail)) this.#sink.onStdio("stderr", encodeUtf8(`${trace.trimEnd()}\n`));
    }
  }

  #endServed(): void {
    const trailers = this.#trailers;
    if (this.#isResponseWhole) this.#served?.add("response", [{ kind: "end", ...(trailers && { trailers }) }]);
    else if (this.#exception) this.#served?.add("response", [BROKEN_OFF]);
    else this.#served?.add("request", [CLIENT_LEFT]);
    this.#served = undefined;
  }
}

function headOf({ method, scheme, target, version, headers }: LineOf<"request">): RequestHead {
  const host = /^[\w.:[\]-]+$/.exec(headerValue(headers, "host") ?? "")?.[0] ?? "localhost";
  const path = target.replace(/^\w+:\/\/[^/?]*/, "");
  return { method, url: `${scheme}://${host}${path.startsWith("/") ? "" : "/"}${path}`, version, headers };
}
