import type { Codecs } from "../../model/codecs.ts";
import type { CallEvent, ExitEvent, RunEvent, StartEvent } from "../../model/events.ts";
import type { Call, Run, StoredBytes } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import type { JsonField } from "../conversion/json-field.ts";
import { eventsOfCalls } from "../conversion/whole-call.ts";
import { bodyOf, originOf, wholeCallOf } from "./instance-calls.ts";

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
export function runOf(instance: JsonField, codecs: Codecs): Omit<Run, "id"> {
  const start = startOf(instance);
  const saved = inOrder(instance.at("calls").items());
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
  const result = instance.at("result");
  const exit = exitOf(result, events.at(-1)?.time ?? 0);
  const { time, signal } = exit;
  for (const stream of OUTPUTS) {
    const bytes = stored(bodyOf(result.at(stream)));
    if (bytes.size > 0) events.push({ kind: "stdio", time, stream, bytes });
  }
  if (signal && SENT_FROM_OUTSIDE.includes(signal)) events.push({ kind: "signal", time, signal });
  return { start, exit, calls: byCall.flatMap(callOf), events: [...events, exit] };
}

function inOrder(calls: readonly JsonField[]): JsonField[] {
  const numbered = calls.map((call) => ({ call, seq: calls.length > 1 ? call.at("seq").number() : 0 }));
  return numbered.sort((a, b) => a.seq - b.seq).map(({ call }) => call);
}

function startOf(instance: JsonField): StartEvent {
  const [command, fork] = [instance.at("command"), instance.at("fork")];
  const values = instance.at("values").list().length;
  const truncated = OUTPUTS.filter((stream) => instance.at("result").at(`${stream}_truncated`).value === true);
  const [argv, env] = [command.at("argv").items(), command.at("env").members()];
  const unusable = `the Go tool kept ${counted(values, "clock or random value")}, which can't be given back: the program gets live ones`;
  return {
    kind: "start",
    time: 0,
    tool: instance.at("tool").text(""),
    startedAt: Math.floor(instance.at("created").timestamp()),
    command: argv.map((word) => word.text()),
    directory: command.at("dir").text(""),
    env: Object.fromEntries(env.map(([name, value]) => [name, value.text()])),
    terminals: [],
    fork: fork.exists ? { parent: fork.at("parent").text(), at: fork.at("at").integer(0, 2 ** 32) } : undefined,
    truncated: truncated.length > 0 ? truncated : undefined,
    caveats: values > 0 ? [unusable] : undefined,
  };
}

function exitOf(result: JsonField, lastEvent: number): ExitEvent {
  const words = result.at("signal").text("");
  return {
    kind: "exit",
    time: Math.max(lastEvent, result.at("duration_ms").number(0)),
    code: words ? null : result.at("exit_code").integer(-1, 2 ** 32),
    signal: words ? (SIGNALS.get(words) ?? words) : null,
    timedOut: result.at("timed_out").value === true,
  };
}

function callOf(events: readonly CallEvent<StoredBytes>[]): Call[] {
  const [request, response] = [events[0], events.find((event) => event.kind === "response")];
  if (request?.kind !== "request") return [];
  return [{ seq: request.call, request, response, failure: undefined, finished: true, events }];
}

function stored(bytes: Uint8Array): StoredBytes {
  return { size: bytes.length, read: () => bytes };
}
