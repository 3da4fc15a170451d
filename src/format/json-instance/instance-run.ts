import { assembleCall } from "../../model/assemble-call.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { CallEvent, ExitEvent, RunEvent, StartEvent } from "../../model/events.ts";
import type { Run, StoredBytes } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import { integer, number, parseAt } from "../conversion/json-schemas.ts";
import { eventsOfCalls } from "../conversion/whole-call.ts";
import { originOf, wholeCallOf } from "./instance-calls.ts";
import type { JsonCall, JsonInstance } from "./instance-schema.ts";

const OUTPUTS = ["stdout", "stderr"] as const;

/** By Go's words for them. */
const SIGNALS: ReadonlyMap<string, string> = new Map([
  ["hangup", "SIGHUP"],
  ["interrupt", "SIGINT"],
  ["quit", "SIGQUIT"],
  ["illegal instruction", "SIGILL"],
  ["trace/breakpoint trap", "SIGTRAP"],
  ["aborted", "SIGABRT"],
  ["bus error", "SIGBUS"],
  ["floating point exception", "SIGFPE"],
  ["killed", "SIGKILL"],
  ["user defined signal 1", "SIGUSR1"],
  ["segmentation fault", "SIGSEGV"],
  ["user defined signal 2", "SIGUSR2"],
  ["broken pipe", "SIGPIPE"],
  ["alarm clock", "SIGALRM"],
  ["terminated", "SIGTERM"],
]);
const SENT_FROM_OUTSIDE = ["SIGHUP", "SIGINT", "SIGKILL", "SIGTERM"];

/** What a JSON instance tells, as the events that a recording of ours would have. */
export function runOf(instance: JsonInstance, codecs: Codecs): Omit<Run, "id"> {
  const start = startOf(instance);
  const saved = inOrder(instance.calls);
  const wholeCalls = saved.map((call) => wholeCallOf(call, codecs));
  const events: RunEvent<StoredBytes>[] = [start];
  const byCall = saved.map((): CallEvent<StoredBytes>[] => []);
  for (const plain of eventsOfCalls(wholeCalls, 0)) {
    const event = "bytes" in plain ? { ...plain, bytes: stored(plain.bytes) } : plain;
    events.push(event);
    byCall[event.call - 1]?.push(event);
    const call = event.kind === "request" && start.fork ? saved[event.call - 1] : undefined;
    if (call) events.push({ kind: "origin", time: event.time, seq: event.call, ...originOf(call) });
  }
  const { result } = instance;
  const exit = exitOf(result, events.at(-1)?.time ?? 0);
  const { time, signal } = exit;
  for (const stream of OUTPUTS) {
    const bytes = stored(result[stream]);
    if (bytes.size > 0) events.push({ kind: "stdio", time, stream, bytes });
  }
  if (signal && SENT_FROM_OUTSIDE.includes(signal)) events.push({ kind: "signal", time, signal });
  return { start, exit, calls: byCall.map(assembleCall), events: [...events, exit] };
}

/** A lone call needs no number. */
function inOrder(calls: readonly JsonCall[]): readonly JsonCall[] {
  if (calls.length <= 1) return calls;
  const demanded = number();
  const numbered = calls.map((call, index) => ({ call, seq: parseAt(`calls[${index}].seq`, demanded, call.seq) }));
  return numbered.sort((a, b) => a.seq - b.seq).map(({ call }) => call);
}

function startOf({ tool, created, command, fork, values, result }: JsonInstance): StartEvent {
  const truncated = OUTPUTS.filter((stream) => result[`${stream}_truncated`]);
  const unusable = `the Go tool kept ${counted(values.length, "clock or random value")}, which can't be given back: the program gets live ones`;
  return {
    kind: "start",
    time: 0,
    tool,
    startedAt: Math.floor(created),
    command: command.argv,
    directory: command.dir,
    env: Object.fromEntries(command.env),
    terminals: [],
    fork,
    truncated: truncated.length > 0 ? truncated : undefined,
    caveats: values.length > 0 ? [unusable] : undefined,
  };
}

function exitOf(result: JsonInstance["result"], lastEvent: number): ExitEvent {
  const words = result.signal;
  return {
    kind: "exit",
    time: Math.max(lastEvent, result.duration_ms),
    code: words ? null : parseAt("result.exit_code", integer(-1, 2 ** 32), result.exit_code),
    signal: words ? (SIGNALS.get(words) ?? words) : null,
    timedOut: result.timed_out,
  };
}

function stored(bytes: Uint8Array): StoredBytes {
  return { size: bytes.length, read: () => bytes };
}
