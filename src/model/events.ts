import type { ByteCallHead } from "./call-head.ts";
import type { Obstacle } from "./client-policy.ts";
import type { Failure } from "./failure.ts";
import type { Header, RequestHead, ResponseHead } from "./http.ts";
import type { CallRole, Scope } from "./scope.ts";
import type { SecretVariable } from "./secret-variable.ts";
import type { Message } from "./websocket.ts";
import type { WorkspaceEvent } from "./workspace.ts";

/** Who acted in a call: the program (`request`) or the server (`response`). */
export type Side = "request" | "response";

export type StdioStream = "stdin" | "stdout" | "stderr";

interface Timed {
  /** Milliseconds since the run started. */
  readonly time: number;
}

interface InCall extends Timed {
  /** Calls count from 1, in the order of the events that open them. */
  readonly call: number;
}

/** What a run's clock and random values depend on, apart from the reads themselves. */
export interface ValueConditions {
  /** Key material is among the values. */
  readonly keepEntropy: boolean;
  /** Python's, which decides the order of sets. */
  readonly hashSeed: number;
  /** As `TZ` takes them: the program's, and that of a child process which isn't given `TZ`. */
  readonly timeZone: string;
  readonly systemTimeZone: string;
}

/** Always the first event. */
export interface StartEvent extends Timed {
  readonly kind: "start";
  /** What wrote the file, such as `codeinstances 0.1.0 on node 20.20.2`. */
  readonly tool: string;
  /** The features without which a replay would be wrong, from those in features.ts. Absent if there are none. */
  readonly requires?: readonly string[];
  /** Milliseconds since the Unix epoch. */
  readonly startedAt: number;
  /** Empty if the run has no program, and so no output or `exit`: only its calls were captured. */
  readonly command: readonly string[];
  readonly directory: string;
  /** What the user said of the run, to find it by. */
  readonly labels?: Readonly<Record<string, string>>;
  /** Only the variables that the user asked to keep. Null stands for one that was not set. */
  readonly env: Readonly<Record<string, string | null>>;
  /** The variables with secrets that the run was started with. Absent from a file of another tool, and of version 1. */
  readonly variables?: readonly SecretVariable[];
  /** Present if credentials were replaced by the rules of format version 1: what replay sets each secret variable to. */
  readonly secrets?: Readonly<Record<string, string>>;
  /** The variables that held a base URL, each with a 16-bit check of it. See modes/base-urls.ts. */
  readonly baseUrls?: Readonly<Record<string, number>>;
  /** Credentials were left in. */
  readonly keptSecrets?: boolean;
  /** The streams that were a terminal. */
  readonly terminals: readonly StdioStream[];
  /** The program's environment named a proxy. */
  readonly proxied?: boolean;
  /** The gate was on, so no connection can have gone unseen. */
  readonly gated?: boolean;
  /** The globs of the commands that are kept as calls. */
  readonly tools?: readonly string[];
  /** Absent if the run is a whole program's. */
  readonly scope?: Scope;
  /** Set in a fork: the id of the run that it came from, null if that was unfinished, and where it left that run. */
  readonly fork?: { readonly parent: string | null; readonly at: number | "divergence" };
  /** Absent if values weren't kept. */
  readonly values?: ValueConditions;
  /** The outputs of which only the beginning was kept. */
  readonly truncated?: readonly StdioStream[];
  /** What a reader should know, as sentences, such as what couldn't be brought over from another format. */
  readonly caveats?: readonly string[];
}

interface Opening extends InCall {
  readonly role?: CallRole | undefined;
}

/** Opens an HTTP call. */
export interface RequestEvent extends Opening, RequestHead {
  readonly kind: "request";
}

/** Opens a call of any other protocol. What each side sends follows as `data`, up to its `end`. */
export interface OpenEvent extends Opening, ByteCallHead {
  readonly kind: "open";
}

export type OpeningEvent = RequestEvent | OpenEvent;

/** An HTTP call has one for each interim (1xx) response, then one for the final response. */
export interface ResponseEvent extends InCall, ResponseHead {
  readonly kind: "response";
}

/** A piece of a body as it travelled: without chunk framing, still in its content encoding. */
export interface DataEvent<Bytes = Uint8Array> extends InCall {
  readonly kind: "data";
  readonly side: Side;
  readonly bytes: Bytes;
  /** How many bytes of the sender's chunk were still to come, in this side's next `data` events. */
  readonly rest?: number;
}

/** Once a call has become a WebSocket, these take the place of `data`. */
export interface MessageEvent<Bytes = Uint8Array> extends InCall, Message<Bytes> {
  readonly kind: "message";
  readonly side: Side;
  /** Only in a file, which holds a long message as several frames: how many bytes the following ones add. */
  readonly rest?: number;
}

interface Closing extends InCall {
  /** Set if redaction changed this side's body: how many bytes longer it is than the one that was sent. */
  readonly growth?: number;
}

export interface EndEvent extends Closing {
  readonly kind: "end";
  readonly side: Side;
  readonly trailers?: readonly Header[];
}

/** Ends the call. On the request side, the program gave up; on the response side, the server or the network failed. */
export interface FailureEvent extends Closing, Failure {
  readonly kind: "failure";
  readonly side: Side;
}

export interface StdioEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "stdio";
  readonly stream: StdioStream;
  readonly bytes: Bytes;
}

/** The program was sent a signal from outside, or by `--timeout`. */
export interface SignalEvent extends Timed {
  readonly kind: "signal";
  /** Such as `SIGTERM`. */
  readonly signal: string;
}

/**
 * `not-http`: another protocol. `passthrough`: the user asked. `untrusted`: the program accepted a server whose TLS
 * handshake we could not complete. `rejected`: the program refused our certificate, so nothing went through.
 * `after-rejection`: that client connected again, and was given the real server.
 * `own`: a server that the run started itself. `unused`: nothing was said on any connection to it.
 * `out-of-reach`: the gate saw it, but can't lead it to the proxy. `udp`: datagrams.
 * An obstacle: the client insists on something that only the real server can give it.
 * `unreadable`: a connection that began with calls went on with something else.
 * `unattributed`: a call in a request's or job's time, of which nothing showed whose it was.
 */
export type BypassReason =
  | "not-http"
  | "passthrough"
  | "untrusted"
  | "rejected"
  | "after-rejection"
  | "own"
  | "unused"
  | "out-of-reach"
  | "udp"
  | Obstacle
  | "unreadable"
  | "unattributed";

/** A connection whose traffic is not in the file. */
export interface UnrecordedEvent extends Timed {
  readonly kind: "unrecorded";
  /** `host:port`. */
  readonly endpoint: string;
  readonly reason: BypassReason;
}

/** A name that the program looked up. No addresses means that it didn't resolve. */
export interface LookupEvent extends Timed {
  readonly kind: "lookup";
  readonly host: string;
  readonly addresses: readonly string[];
}

/** A variable with a secret that came to light after the start. */
export interface VariableEvent extends Timed {
  readonly kind: "variable";
  readonly variable: SecretVariable;
}

/** Lines that shims logged: see docs/shim-protocol.md. */
export interface ValuesEvent<Bytes = Uint8Array> extends Timed {
  readonly kind: "values";
  readonly bytes: Bytes;
}

/** Where a fork's call got its answer. `refused`: it had none, and couldn't go live. */
export interface Origin {
  readonly source: "recording" | "given" | "live" | "refused";
  /** The parent's call that gave it. */
  readonly from?: number;
}

export interface OriginEvent extends Timed, Origin {
  readonly kind: "origin";
  readonly seq: number;
}

/** How a program ended: exactly one of `code` and `signal` is null. */
export interface Ending {
  readonly code: number | null;
  readonly signal: string | null;
  /** For a request or job, whose code is 1 if it failed: how it turned out, such as `status 500, KeyError`. */
  readonly outcome?: string;
}

/** Only the members that say how it ended. */
export function endingIn({ code, signal, outcome }: Ending): Ending {
  return { code, signal, ...(outcome !== undefined && { outcome }) };
}

export interface ExitEvent extends Timed, Ending {
  readonly kind: "exit";
  readonly timedOut: boolean;
  /** The program was a server that SIGTERM stopped while it waited for clients, which is no failure. */
  readonly stopped?: boolean;
  /** The run is a request or job, and its process was at work on another at the same time. */
  readonly overlapped?: boolean;
}

export type CallEvent<Bytes = Uint8Array> =
  OpeningEvent | ResponseEvent | DataEvent<Bytes> | MessageEvent<Bytes> | EndEvent | FailureEvent;

export type RunEvent<Bytes = Uint8Array> =
  | StartEvent
  | CallEvent<Bytes>
  | StdioEvent<Bytes>
  | SignalEvent
  | UnrecordedEvent
  | LookupEvent
  | VariableEvent
  | OriginEvent
  | ValuesEvent<Bytes>
  | WorkspaceEvent<Bytes>
  | ExitEvent;

export function opensCall(event: RunEvent<unknown>): event is OpeningEvent {
  return event.kind === "request" || event.kind === "open";
}

/** Whether the answer is whole with this event, or the call has failed. */
export function endsCall(event: RunEvent<unknown>): event is EndEvent | FailureEvent {
  return event.kind === "failure" || (event.kind === "end" && event.side === "response");
}

/** Where the events of a run go as they happen. */
export interface EventLog {
  /** The time to give an event that happens now. */
  now(): number;
  /** Never throws: a log that can't keep events must not break the run. */
  append(event: RunEvent): void;
  /** Once this returns, what was appended survives the death of this process. */
  flush(): void;
}
