import { createSHA256 } from "hash-wasm";
import { type AnswerView, answerChanges, messageChanges } from "../../match/difference/answer-changes.ts";
import { requestChanges } from "../../match/difference/request-changes.ts";
import { gatherIds, type RunFacts, SteadyViews } from "../../match/difference/steady-views.ts";
import type { IgnoreRule } from "../../match/ignore-rule.ts";
import { OutputComparison } from "../../match/output-comparison.ts";
import type { Codecs } from "../../model/codecs.ts";
import { type Ending, endingIn, type StdioStream } from "../../model/events.ts";
import type { RequestView } from "../../model/request-view.ts";
import { durationOf, type Run, stdioPieces } from "../../model/run.ts";
import type { CallChanges, CallDiff, RunDiff } from "../../model/run-diff.ts";
import { checkpoints, type Watch } from "../../model/watch.ts";
import type { CallViews } from "../../protocols/protocol.ts";
import { callViews, nameOf, withoutRoutine } from "../../protocols/protocols.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { alignCalls, type KeyedCall, type Row } from "./alignment.ts";
import { callKeys } from "./call-keys.ts";
import { fileDiffs } from "./file-diffs.ts";

type Two<T> = readonly [T, T];

interface Comparison extends Watch {
  readonly codecs: Codecs;
  /** They apply to requests, answers and messages. */
  readonly ignore?: readonly IgnoreRule[];
  readonly ignoreToolResults?: boolean;
  /** A different stdout, ending or file is only a note. */
  readonly ignoreOutput?: boolean;
}

export async function diffRuns(a: Run, b: Run, options: Comparison): Promise<RunDiff> {
  const { codecs, ignore, ignoreToolResults, ignoreOutput } = options;
  const hasher = await createSHA256();
  const views = callViews({ codecs, ignore, ignoreToolResults, hasher });
  // Whether a program closes a finished stream before its server does is a matter of timing.
  const [ones, others] = both([a, b], (run) => withoutRoutine(withOrdinaryEndings(run, codecs).calls));
  const checkpoint = checkpoints(options);
  const keyed: KeyedCall[] = [];
  const [idsOfA, idsOfB] = [new Set<string>(), new Set<string>()];
  for (const [calls, ids] of [
    [ones, idsOfA],
    [others, idsOfB],
  ] as const) {
    const keyedCall = callKeys(views, codecs, { onText: (text) => gatherIds(text, ids) });
    for (const call of calls) {
      keyed.push(keyedCall(call));
      await checkpoint({ phase: "comparing", done: keyed.length, total: ones.length + others.length });
    }
  }
  const steady = new SteadyViews([factsOf(a, idsOfA), factsOf(b, idsOfB)]);
  const rows = alignCalls(keyed.slice(0, ones.length), keyed.slice(ones.length));
  const calls = rows.map((row) => callDiff(row, views, steady));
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
  const { files, notes: fileNotes } = fileDiffs(a, b);
  return {
    same: calls.every(({ same }) => same) && (ignoreOutput === true || (!stdout && !ending && !files?.length)),
    calls,
    stdout,
    ending,
    ...(files && { files }),
    duration: { a: lengthOf(a), b: lengthOf(b) },
    notes: [...notes, ...fileNotes],
  };
}

function callDiff({ a, b, overtook }: Row, views: CallViews, steady: SteadyViews): CallDiff {
  const named = (side: KeyedCall | undefined): CallDiff["a"] =>
    side ? { ...nameOf(side.call), duration: durationOf(side.call) } : null;
  const row = { a: named(a), b: named(b), same: false, ...changesIn(), overtook: overtook?.seq };
  if (!a || !b) return { ...row, substance: changesIn() };
  const requests = a.requestKey === b.requestKey ? undefined : both([a.call, b.call], views.request);
  const answers = a.answerKey === b.answerKey ? undefined : both([a.call, b.call], views.answer);
  const substance = changesIn(
    requests && both(requests, (view) => steady.request(view)),
    answers && both(answers, (view) => steady.answer(view)),
  );
  const matters = overtook !== undefined || Object.values(substance).some((changes) => changes.length > 0);
  return {
    ...row,
    ...changesIn(requests, answers),
    same: !requests && !answers && !overtook,
    ...(matters && { substance }),
  };
}

function both<From, To>([one, other]: Two<From>, convert: (value: From) => To): Two<To> {
  return [convert(one), convert(other)];
}

function changesIn(requests?: Two<RequestView>, answers?: Two<AnswerView>): CallChanges {
  return {
    request: requests ? requestChanges(...requests) : [],
    answer: answers ? answerChanges(...answers) : [],
    messages: answers ? messageChanges(...answers) : [],
  };
}

function streamDiff(a: Run, b: Run, stream: StdioStream): RunDiff["stdout"] {
  const ignoreStyling = a.start.terminals.includes(stream) !== b.start.terminals.includes(stream);
  const comparison = new OutputComparison(stdioPieces(a, stream), { ignoreStyling, recordedIsPrefix: false });
  for (const piece of stdioPieces(b, stream)) comparison.add(piece.read());
  const difference = comparison.difference();
  return difference ? { line: difference.line, a: difference.recorded, b: difference.actual } : null;
}

function factsOf(run: Run, ids: ReadonlySet<string>): RunFacts {
  const from = run.start.startedAt;
  return { ids, from, until: from + lengthOf(run) };
}

function lengthOf({ events }: Run): number {
  return events.at(-1)?.time ?? 0;
}

function endingOf({ exit }: Run): Ending | null {
  return exit ? endingIn(exit) : null;
}
