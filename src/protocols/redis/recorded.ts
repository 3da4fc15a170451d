import type { Side } from "../../model/events.ts";
import { type ByteCall, bodyPieces, sizeOf } from "../../model/run.ts";
import { byteText } from "../../redact/rule.ts";
import { CommandReader } from "../../wire/redis/commands.ts";
import { RespError } from "../../wire/redis/scanner.ts";
import { isError, parseValues, type Value } from "../../wire/redis/values.ts";
import { commandName, isRoutineCommand, mayWrite } from "./command-table.ts";
import { factsOf } from "./head.ts";

/** As much of a side as it takes to name a call and to show its beginning. */
export const START_BYTES = 4096;

/** The first bytes of one side, as byte text. */
export function startOf(call: ByteCall, side: Side, size = START_BYTES): string {
  let text = "";
  for (const event of call.events) {
    if (text.length >= size) break;
    if (event.kind === "data" && event.side === side)
      text += byteText(event.bytes.read().subarray(0, size - text.length));
  }
  return text;
}

export function isLongerThan(call: ByteCall, side: Side, size: number): boolean {
  return sizeOf(bodyPieces(call, side)) > size;
}

/** Undefined where `read` meets something that isn't RESP, which only a file from elsewhere can hold. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof RespError) return undefined;
    throw error;
  }
}

export function commandsIn(text: string): string[][] {
  const reader = new CommandReader(Number.POSITIVE_INFINITY);
  ifReadable(() => reader.scanAll(text));
  return reader.commands;
}

/** The first words of the call's own command. */
export function ownWords(call: ByteCall): string[] {
  const { command } = factsOf(call.request);
  return commandsIn(startOf(call, "request")).findLast((words) => commandName(words) === command) ?? [command];
}

/** The beginning of the reply. */
export function replyOf(call: ByteCall, size = START_BYTES): Value | undefined {
  const text = startOf(call, "response", size);
  // A long error or a value that is nested too deeply still has a type.
  return text === ""
    ? undefined
    : (ifReadable(() => parseValues(text)[0]) ?? { type: text.charAt(0), text: text.slice(1) });
}

/** Such as `WRONGTYPE`. Undefined if the reply is no error. */
export function errorCodeOf(reply: Value | undefined): string | undefined {
  return reply && isError(reply) ? (/^[A-Z_]{1,32}\b/.exec(reply.text)?.[0] ?? "ERR") : undefined;
}

export function isRoutine(call: ByteCall): boolean {
  const { command, isQueued } = factsOf(call.request);
  return !isQueued && isRoutineCommand(command, () => ownWords(call));
}

/** The first words of each command that the call ran, and that may have changed something. */
export function* writesOf(call: ByteCall): Generator<string[]> {
  const { command, isQueued } = factsOf(call.request);
  if (isQueued || !mayWrite(command)) return;
  const reply = replyOf(call, 256);
  // A script may write before it fails.
  const code = errorCodeOf(reply);
  if (code && (code === "NOSCRIPT" || !/^(?:EVAL|FCALL)/.test(command))) return;
  if (reply?.type === "_" && /^EXEC$|POP|MOVE$|^XREADGROUP$/.test(command)) return;
  if (command !== "EXEC") return yield ownWords(call);
  const reader = new CommandReader(Number.POSITIVE_INFINITY);
  for (const piece of bodyPieces(call, "request")) {
    if (ifReadable(() => reader.scanAll(byteText(piece.read())) ?? true) === undefined) return;
    // The last may still be unfinished, and in the end it is the `EXEC` itself.
    yield* reader.commands.splice(0, reader.commands.length - 1).filter((words) => mayWrite(commandName(words)));
  }
}
