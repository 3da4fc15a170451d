import { assembleCall } from "../../model/assemble-call.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { CallEvent, ExitEvent, RunEvent, StartEvent } from "../../model/events.ts";
import type { Run, StoredBytes } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import { integer, number, parseAt } from "../conversion/json-schemas.ts";
import { BREAKS_OFF, callsLacking } from "../conversion/shortfall.ts";
import { eventsOfCalls } from "../conversion/whole-call.ts";
import { missingFrom, missingFromResponse, originOf, wholeCallOf } from "./instance-calls.ts";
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
  const saved = inOrder(instance.calls);
  const start = startOf(instance, caveatsOf(saved, instance.values.length));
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

function startOf({ tool, created, command, fork, result }: JsonInstance, caveats: readonly string[]): StartEvent {
  const truncated = OUTPUTS.filter((stream) => result[`${stream}_truncated`]);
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
    caveats: caveats.length > 0 ? caveats : undefined,
  };
}

function caveatsOf(calls: readonly JsonCall[], values: number): string[] {
  const cutRequests = callsLacking(calls, ({ request }) => missingFrom(request));
  const cutResponses = callsLacking(calls, missingFromResponse);
  return [
    values > 0 &&
      `the Go tool kept ${counted(values, "clock or random value")}, which can't be given back: the program gets live ones`,
    cutRequests && `the file lacks all or part of the request body of ${cutRequests}, so the real request won't match`,
    cutResponses && `the file lacks all or part of the response body of ${cutResponses}, ${BREAKS_OFF}`,
  ].filter((caveat) => typeof caveat === "string");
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
