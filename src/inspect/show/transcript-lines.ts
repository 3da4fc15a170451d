import { decodeUtf8, looksBinary } from "../../model/bytes.ts";
import type { ToolUse } from "../../model/conversation.ts";
import { formatDuration } from "../../model/duration.js";
import { fileChangesOf } from "../../model/file-changes.ts";
import { describeEdits } from "../../model/file-edit.ts";
import { headerValue } from "../../model/http.ts";
import { formatCommand, table } from "../../model/layout.ts";
import type { Line } from "../../model/printable.ts";
import { bodyPieces, type Call, originsOf, type Run, readWhole } from "../../model/run.ts";
import { isServed, isSpare, lateTokenRisk, whyUnfinished } from "../../model/scope.ts";
import { type Transcript, type Turn, turnBefore } from "../../model/transcript.ts";
import { describeUnrecorded } from "../../model/unrecorded.ts";
import { counted, describeExit } from "../../model/wording.ts";
import type { Excerpt } from "../../protocols/protocol.ts";
import { descriptionOf, withoutRoutine } from "../../protocols/protocols.ts";
import { editMaker } from "../files/file-edits.ts";
import { lastLines } from "../output-text.ts";
import { startedAt } from "../run-json.ts";
import { callHeading, describeCost, describeUsage, turnFacts, turnHeading } from "./call-heading.ts";
import { ALL, labelled, messageLines, type Room } from "./message-lines.ts";

const ROOM: Room = { lines: 8, characters: 700 };
const MOST_ODDITIES = 30;
const SERVED_PIECES = 16;
const LAST_OUTPUT_LINES = 6;
const LAST_OUTPUT_BYTES = 16_384;

export function* transcriptLines(run: Run, transcript: Transcript): Generator<Line> {
  yield* factLines(run, transcript);
  yield* oddityLines(transcript);
  const { listed, unlisted } = listedCalls(run.calls);
  yield* callsLines(run, transcript, listed);
  yield* closingLines(run, transcript, unlisted);
}

/** How many calls a transcript leaves out. */
export interface Unlisted {
  readonly routine: number;
  readonly spare: number;
}

export function listedCalls(calls: readonly Call[]): { listed: Call[]; unlisted: Unlisted } {
  const own = calls.filter((call) => !isSpare(call) || call.request.role === "lead-in");
  const listed = withoutRoutine(own);
  return { listed, unlisted: { routine: own.length - listed.length, spare: calls.length - own.length } };
}

export function closingLines(run: Run, { totals }: Pick<Transcript, "totals">, unlisted: Unlisted): Line[] {
  const hint: Line = [{ text: "Each turn shows what is new. --call N shows all of one.", style: "faint" }];
  return [...unlistedLines(unlisted), ...outputLines(run), ...(totals.turns > 0 ? ["", hint] : [])];
}

export function factLines(run: Run, { totals }: Pick<Transcript, "totals">, calls = run.calls.length): Line[] {
  const unrecorded = run.events.flatMap((event) => (event.kind === "unrecorded" ? [describeUnrecorded(event)] : []));
  return [...table([...runFacts(run), ["totals", describeTotals(calls, totals)]]), ...unrecorded];
}

export function* callsLines(run: Run, transcript: Transcript, calls: readonly Call[]): Generator<Line> {
  const { steps } = transcript;
  const origins = originsOf(run);
  const manyThreads = steps.some(({ turns }) => turns.some(({ thread }) => thread > 1));
  let isAfterTurn = true;
  for (const call of calls) {
    const { turns = [], tool, answers, unanswered = [], isProbe } = steps[call.seq - 1] ?? {};
    const heading = callHeading(call, origins.get(call.seq), isProbe);
    if (turns.length > 0) {
      yield* ["", heading];
      for (const [part, turn] of turns.entries())
        yield* [...turnHeading(turns, part), ...turnLines(turn, transcript, manyThreads)];
      for (const message of unanswered.flatMap((index) => transcript.messages[index] ?? []))
        yield* messageLines(message, ROOM);
    } else {
      if (isAfterTurn) yield "";
      yield* [heading, ...(tool ? toolLines(tool, ROOM) : excerptLines(call))];
      if (answers) yield [{ text: `    asks after the reply of call ${answers}`, style: "faint" }];
    }
    isAfterTurn = turns.length > 0;
  }
}

function unlistedLines({ routine, spare }: Unlisted): Line[] {
  const kinds = [
    ...(routine > 0 ? [`${counted(routine, "routine call")}, such as a login`] : []),
    ...(spare > 0 ? [`${counted(spare, "call")} of the start-up or of earlier work`] : []),
  ];
  const text = `Not listed: ${kinds.join("; ")}. --call N shows any call.`;
  return kinds.length > 0 ? ["", [{ text, style: "faint" }]] : [];
}

function excerptLines(call: Call): Line[] {
  const excerpts = isServed(call) ? servedExcerpts(call) : (descriptionOf(call).excerpts?.(call) ?? []);
  return excerpts.flatMap(([label, text]) => labelled(label, text, ROOM));
}

/** What was asked of a server, and what it said, is the point of its run. */
function servedExcerpts(call: Call): Excerpt[] {
  return (["request", "response"] as const).flatMap((side): Excerpt[] => {
    const start = readWhole(bodyPieces(call, side).slice(0, SERVED_PIECES)).subarray(0, LAST_OUTPUT_BYTES);
    const isEncoded = headerValue(call[side]?.headers ?? [], "content-encoding") !== undefined;
    return start.length === 0 || isEncoded || looksBinary(start) ? [] : [[side, decodeUtf8(start)]];
  });
}

export function toolLines({ name, arguments: text, result, isError }: ToolUse, room: Room): Line[] {
  const call = labelled("MCP tool", `${name}(${text})`, room);
  return result === undefined ? call : [...call, ...labelled(isError ? "tool error" : "tool result", result, room)];
}

export function replyLines(turn: Pick<Turn, "reply" | "cost">, room: Room): Line[] {
  const { blocks, error } = turn.reply;
  return [
    ...messageLines({ role: "assistant", blocks }, room),
    ...(error ? labelled("error", error, room) : []),
    [{ text: `    ${turnFacts(turn)}`, style: "faint" }],
  ];
}

function turnLines(turn: Turn, { steps, systems, messages }: Transcript, manyThreads: boolean): Line[] {
  const { previous, thread } = turn;
  const system = turnBefore(turn, steps)?.system === turn.system ? "" : systems[turn.system];
  const isOneOfSeveral = (steps[(previous ?? 0) - 1]?.turns.length ?? 0) > 1;
  const before = `${isOneOfSeveral ? `turn ${(turn.previousPart ?? 0) + 1} of ` : ""}call ${previous}`;
  const place = `conversation ${thread}${previous ? `, after ${before}` : " begins"}`;
  return [
    ...(manyThreads ? [[{ text: `    ${place}`, style: "faint" } as const]] : []),
    ...(system ? labelled("system", system, ROOM) : []),
    ...turn.added.flatMap((index) => messages[index] ?? []).flatMap((message) => messageLines(message, ROOM)),
    ...replyLines(turn, ROOM),
  ];
}

function runFacts(run: Run): string[][] {
  const { start, exit } = run;
  const { fork } = start;
  const ending = exit && `${describeExit(exit)} after ${formatDuration(exit.time)}`;
  const forkPoint = fork?.at === "divergence" ? "its first miss" : `call ${fork?.at}`;
  return [
    [
      "id",
      run.id ??
        `none: the run is unfinished, since ${start.scope ? whyUnfinished(start) : "its recorder stopped before the end"}`,
    ],
    ...(start.scope ? [[start.scope.kind, start.scope.name]] : []),
    ...(fork ? [["fork of", `${fork.parent ?? "an unfinished run"} at ${forkPoint}`]] : []),
    ["command", formatCommand(start.command) || "none"],
    ...Object.entries(start.labels ?? {}).map((label) => ["label", label.join("=")]),
    ...Object.entries(start.env).map(([name, value]) => ["env", value === null ? `${name} unset` : `${name}=${value}`]),
    ["started", `${startedAt(run)}${start.directory && ` in ${start.directory}`}`],
    ["ended", ending ?? "unknown"],
    ...changeFacts(run),
    ...(start.caveats ?? []).concat(lateTokenRisk(start.scope, run.id) ?? []).map((caveat) => ["note", caveat]),
  ];
}

function changeFacts(run: Run): string[][] {
  const kept = fileChangesOf(run);
  if (!kept) return [];
  if (!kept.changes) return [["changed", "unknown: the recorder stopped before it had looked at the files"]];
  return [["changed", describeEdits(kept.changes.map(editMaker()))]];
}

function describeTotals(calls: number, { turns, toolCalls, usage, cost, unpriced }: Transcript["totals"]): string {
  if (turns === 0) return counted(calls, "call");
  const counts = [counted(calls, "call"), counted(turns, "model turn"), counted(toolCalls, "tool call")].join(", ");
  const price =
    cost === undefined
      ? ""
      : `; ${describeCost(cost)}${unpriced > 0 ? `, without ${counted(unpriced, "turn")} of unknown price` : ""}`;
  return `${counts}${usage.input + usage.output > 0 ? `; ${describeUsage(usage)}` : ""}${price}`;
}

export function oddityLines({ oddities }: Pick<Transcript, "oddities">): Line[] {
  if (oddities.length === 0) return [];
  const more = oddities.length - MOST_ODDITIES;
  return [
    "",
    [{ text: counted(oddities.length, "odd spot"), style: "strong" }],
    ...oddities.slice(0, MOST_ODDITIES).map(({ message }): Line => [{ text: "  ! ", style: "removed" }, message]),
    ...(more > 0 ? [`  and ${more} more, all in --json`] : []),
  ];
}

/** How a run ended is usually in its last lines. */
export function outputLines(run: Run): Line[] {
  const lines = (["stdout", "stderr"] as const).flatMap((stream) => {
    const text = lastLines(run, stream, LAST_OUTPUT_BYTES).slice(-LAST_OUTPUT_LINES).join("\n");
    const characters = [...text];
    const shown = characters.length > ROOM.characters ? `…${characters.slice(-ROOM.characters).join("")}` : text;
    return text === "" ? [] : labelled(stream, shown, ALL);
  });
  return lines.length > 0 ? ["", [{ text: "last output", style: "strong" }], ...lines] : [];
}
