import { createSHA256, type IHasher } from "hash-wasm";
import { nameOf } from "../match/describe-divergence.ts";
import { requestChanges } from "../match/difference/request-changes.ts";
import { spellRequest } from "../match/difference/spelling.ts";
import { type WordBag, wordBag } from "../match/difference/word-bag.ts";
import { OutputComparison } from "../match/output-comparison.ts";
import { Viewer } from "../match/viewer.ts";
import type { Change } from "../model/change.ts";
import type { Codecs } from "../model/codecs.ts";
import type { Ending, StdioStream } from "../model/events.ts";
import type { RecordedCallName } from "../model/report.ts";
import { type Call, durationOf, endpointOf, type Run, stdioPieces } from "../model/run.ts";
import { alignCalls, type KeyedCall, type Row } from "./diff-alignment.ts";
import { answerChanges, canonicalAnswer, messageChanges, viewAnswer } from "./diff-answer.ts";

export interface DiffOptions {
  readonly codecs: Codecs;
  /** Rules as `--ignore` takes them. They apply to requests, answers and messages. */
  readonly ignore?: readonly string[];
  /** A different stdout or ending is only a note. */
  readonly ignoreOutput?: boolean;
}

export interface Both<T> {
  readonly a: T;
  readonly b: T;
}

/** One step of the two runs. A side is null where that run has no such call. Changes lead from A to B. */
export interface CallDiff extends Both<(RecordedCallName & { readonly duration_ms: number }) | null> {
  readonly same: boolean;
  readonly request: readonly Change[];
  readonly answer: readonly Change[];
  readonly messages: readonly Change[];
  /** The number in A of a call that came before this one there, and after it in B. */
  readonly overtook?: number;
}

export interface RunDiff {
  readonly same: boolean;
  readonly calls: readonly CallDiff[];
  /** The first line that differs, or null. */
  readonly stdout: (Both<string | null> & { readonly line: number }) | null;
  /** Null if they are the same. A side is null where that run is unfinished. */
  readonly ending: Both<Ending | null> | null;
  readonly duration_ms: Both<number>;
  /** Worth knowing, but no difference. */
  readonly notes: readonly string[];
}

export async function diffRuns(a: Run, b: Run, { codecs, ignore, ignoreOutput }: DiffOptions): Promise<RunDiff> {
  const hasher = await createSHA256();
  const viewer = new Viewer({ codecs, ignore, hasher });
  const keyed = (run: Run): KeyedCall[] => run.calls.map((call) => keyedCall(call, viewer, hasher));
  const calls = alignCalls(keyed(a), keyed(b)).map((row) => callDiff(row, viewer, hasher));
  const stdout = streamDiff(a, b, "stdout");
  const endings = { a: endingOf(a), b: endingOf(b) };
  const ending = JSON.stringify(endings.a) === JSON.stringify(endings.b) ? null : endings;
  const notes = (["stdin", "stderr"] as const).flatMap((stream) => {
    const difference = streamDiff(a, b, stream);
    return difference ? [`${stream} differs at line ${difference.line}`] : [];
  });
  if (a.start.command.join("\0") !== b.start.command.join("\0")) notes.unshift("the commands differ");
  for (const [name, run] of Object.entries({ A: a, B: b }))
    if (run.id === undefined) notes.push(`${name} is unfinished`);
  return {
    same: calls.every(({ same }) => same) && (ignoreOutput === true || (!stdout && !ending)),
    calls,
    stdout,
    ending,
    duration_ms: { a: a.events.at(-1)?.time ?? 0, b: b.events.at(-1)?.time ?? 0 },
    notes,
  };
}

export function keyedCall(call: Call, viewer: Viewer, hasher: IHasher, answerViewer = viewer): KeyedCall {
  const digest = (text: string): string => hasher.init().update(text).digest();
  const request = viewer.call(call);
  const route = `${request.method} ${request.location}`;
  let words: WordBag | undefined;
  return {
    call,
    requestKey: digest(spellRequest(request)),
    answerKey: digest(canonicalAnswer(viewAnswer(call, answerViewer, hasher))),
    route,
    service: `${request.method} ${endpointOf(call.request)}`,
    words: () => (words ??= wordBag(spellRequest(viewer.call(call)))),
  };
}

function callDiff({ a, b, overtook }: Row, viewer: Viewer, hasher: IHasher): CallDiff {
  const named = (side: KeyedCall | undefined): CallDiff["a"] =>
    side ? { ...nameOf(side.call), duration_ms: durationOf(side.call) } : null;
  const row = { a: named(a), b: named(b), same: false, request: [], answer: [], messages: [], overtook: overtook?.seq };
  if (!a || !b) return row;
  const [sameRequest, sameAnswer] = [a.requestKey === b.requestKey, a.answerKey === b.answerKey];
  const request = sameRequest ? [] : requestChanges(viewer.call(a.call), viewer.call(b.call));
  if (sameAnswer) return { ...row, request, same: sameRequest && !overtook };
  const answers = [viewAnswer(a.call, viewer, hasher), viewAnswer(b.call, viewer, hasher)] as const;
  return { ...row, request, answer: answerChanges(...answers), messages: messageChanges(...answers) };
}

function streamDiff(a: Run, b: Run, stream: StdioStream): RunDiff["stdout"] {
  const ignoreStyling = a.start.terminals.includes(stream) !== b.start.terminals.includes(stream);
  const comparison = new OutputComparison(stdioPieces(a, stream), { ignoreStyling, recordedIsPrefix: false });
  for (const piece of stdioPieces(b, stream)) comparison.add(piece.read());
  const difference = comparison.difference();
  return difference ? { line: difference.line, a: difference.recorded, b: difference.actual } : null;
}

function endingOf({ exit }: Run): Ending | null {
  return exit ? { code: exit.code, signal: exit.signal } : null;
}
