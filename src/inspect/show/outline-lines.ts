import type { Block } from "../../model/conversation.ts";
import { type Line, unstyled } from "../../model/printable.ts";
import { type Call, originsOf, type Run } from "../../model/run.ts";
import type { Step, Transcript, Turn } from "../../model/transcript.ts";
import { counted, shortened } from "../../model/wording.ts";
import { descriptionOf } from "../../protocols/protocols.ts";
import { exceptionOf, topFrames } from "../failure/failure.ts";
import { hasFailed } from "../outcome.ts";
import { callHeading } from "./call-heading.ts";
import { labelAndText } from "./message-lines.ts";
import { factLines, listedCalls, outputLines } from "./transcript-lines.ts";

const LONGEST_LINE = 300;
const LONGEST_GIST = 140;
/** Of the run's facts, of its odd spots, and of what a turn adds or a reply says. */
const [MOST_FACTS, MOST_ODDITIES, MOST_BLOCKS] = [12, 8, 3];

/** How a run ended comes first, whatever else it holds. What doesn't fit there follows the calls. */
export function* outlineLines(run: Run, transcript: Transcript): Generator<Line> {
  const facts = factLines(run, transcript).map(clipped);
  const oddities = transcript.oddities.map(({ message }) => clipped(`  ! ${message}`));
  const exception = hasFailed(run.start, run.exit) ? exceptionOf(run) : undefined;
  if (exception)
    yield* [`exception: ${exception.heading}`, ...topFrames(exception.frames).map((at) => `  at ${at}`)].map(clipped);
  yield* facts.slice(0, MOST_FACTS);
  const later = oddities.length > MOST_ODDITIES ? `; all but ${MOST_ODDITIES} follow the calls` : "";
  if (oddities.length > 0)
    yield* ["", counted(oddities.length, "odd spot") + later, ...oddities.slice(0, MOST_ODDITIES)];
  yield* outputLines(run);
  const { listed } = listedCalls(run.calls);
  const origins = originsOf(run);
  yield "";
  for (const call of listed) {
    yield clipped(callHeading(call, origins.get(call.seq)));
    yield* gistLines(call, transcript.steps[call.seq - 1], transcript);
  }
  const unlisted = run.calls.length - listed.length;
  if (unlisted > 0) yield `Not listed: ${counted(unlisted, "call")} of a login, the start-up or the like`;
  if (later) yield* ["", "more odd spots", ...oddities.slice(MOST_ODDITIES)];
  if (facts.length > MOST_FACTS) yield* ["", "more of the run", ...facts.slice(MOST_FACTS)];
}

function gistLines(call: Call, step: Step | undefined, transcript: Transcript): string[] {
  if (step?.turns.length) return step.turns.flatMap((turn) => turnLines(turn, transcript));
  if (!step?.tool) return (descriptionOf(call).excerpts?.(call) ?? []).slice(-2).map((excerpt) => gist(...excerpt));
  const { name, arguments: text, result, isError } = step.tool;
  const asked = gist("MCP tool", `${name}(${text})`);
  return result === undefined ? [asked] : [asked, gist(isError ? "tool error" : "tool result", result)];
}

function turnLines({ added, reply }: Turn, { messages }: Transcript): string[] {
  const isTelling = ({ kind }: Block): boolean => kind !== "reasoning";
  const sent = added
    .flatMap((index) => messages[index] ?? [])
    .flatMap(({ role, blocks }) => blocks.filter(isTelling).map((block) => labelAndText(role, block)));
  const said = reply.blocks.filter(isTelling).map((block) => labelAndText("assistant", block));
  const rest = ({ length }: readonly unknown[], where: string): string[] =>
    length > MOST_BLOCKS ? [`  (${length - MOST_BLOCKS} more ${where})`] : [];
  return [
    ...rest(sent, "before these"),
    ...[...sent.slice(-MOST_BLOCKS), ...said.slice(0, MOST_BLOCKS)].map((block) => gist(...block)),
    ...rest(said, "in the reply"),
    ...(reply.error ? [gist("error", reply.error)] : []),
  ];
}

function gist(label: string, text: string): string {
  const start = text.trimStart().slice(0, 10 * LONGEST_GIST);
  return `  ${label}: ${shortened(start.replace(/\s+/g, " ").trimEnd(), LONGEST_GIST)}`;
}

function clipped(line: Line): string {
  return shortened(unstyled(line), LONGEST_LINE);
}
