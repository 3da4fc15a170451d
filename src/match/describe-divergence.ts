import type { Change } from "../model/change.ts";
import { type Divergence, type DivergenceFacts, type RecordedCallName, requestLine } from "../model/report.ts";
import { counted, describeEnding } from "../model/wording.ts";
import { IN_GIT_FOLDER } from "../model/workspace.ts";

const FILE_PROBLEMS = {
  missing: "is missing",
  extra: "is there",
  mode: "has another mode",
};

export function describeDivergence(facts: DivergenceFacts): Divergence {
  return { ...facts, message: sentenceFor(facts) };
}

function sentenceFor(facts: DivergenceFacts): string {
  switch (facts.kind) {
    case "unknown-request": {
      const { request, nearest, changes } = facts;
      return `${requestLine(request)}${from(facts.process)} isn't in the recording${nearest ? `: it differs from call ${nearest.seq}${at(changes)}` : ""}`;
    }
    case "loose-match": {
      const { request, nearest, changes, number } = facts;
      if (number && nearest)
        return `WebSocket message ${number} of ${numbered(nearest)} got the recorded answers, though it differs${at(changes)}`;
      return `${requestLine(request)} got the answer of ${nearest ? `call ${nearest.seq}` : "another call"}, though it differs${at(changes)}`;
    }
    case "used-up":
      return `${requestLine(facts.request)} was made again, but its recorded answers were used up (${counted(facts.answers, "answer")})`;
    case "out-of-order":
      return `${numbered(facts.call)} came out of order: ${numbered(facts.expected)} was recorded first`;
    case "changed-stream":
      return `what the program sent in ${numbered(facts.call)} differs from the recording${at(facts.changes) || ` at byte ${facts.offset}`}`;
    case "changed-answer":
      return `${numbered(facts.call)} ran for real, and differs from the recording${at(facts.changes)}`;
    case "changed-message": {
      const how =
        facts.actual === null ? "was never sent" : facts.recorded === null ? "isn't in the recording" : "differs";
      const subject = facts.subject ?? `WebSocket message ${facts.number} from the program`;
      return `${subject} ${how}${at(facts.changes)}, in ${numbered(facts.call)}`;
    }
    case "no-answer":
      return facts.cause === "gave-up"
        ? `the program kept waiting for ${numbered(facts.call)}, which it gave up on in the recording`
        : `the recording stops in the middle of ${numbered(facts.call)}`;
    case "refused-connection":
      return `a connection${from(facts.process)} to ${facts.endpoint} was refused, since it can't be replayed (--allow ${facts.endpoint} lets it go live)`;
    case "never-made":
      return `${counted(facts.calls.length, "recorded call")} ${facts.calls.length === 1 ? "was" : "were"} never made`;
    case "exit":
      if (facts.exceptions)
        return `the exception differs: ${facts.exceptions.actual}, recorded ${facts.exceptions.recorded}`;
      if (facts.recorded.outcome !== undefined)
        return `it ends otherwise: ${describeEnding(facts.actual)} (recorded: ${describeEnding(facts.recorded)})`;
      return `exit status differs: ${describeEnding(facts.actual)}, recorded ${describeEnding(facts.recorded)}`;
    case "response":
      return `the response differs${at(facts.changes)}`;
    case "stdout":
      return `stdout differs at line ${facts.line}`;
    case "file":
      return describeFile(facts);
  }
}

function describeFile(facts: Extract<DivergenceFacts, { kind: "file" }>): string {
  const { path, foundBy } = facts;
  if (facts.problem === "stale")
    return `${path} was loaded as recorded, but has been edited since (--current takes today's)`;
  const before = foundBy === undefined ? "" : ` before call ${foundBy} changes it`;
  if (facts.problem === "text" && !before && IN_GIT_FOLDER.test(path)) return `what the run did to ${path} differs`;
  if (facts.problem === "text") return `${path} differs at line ${facts.line}${before}`;
  const unlike = facts.problem === "extra" ? ", as it wasn't when recorded" : "";
  return `${path} ${FILE_PROBLEMS[facts.problem]}${before || " at the end"}${unlike}`;
}

function from(process: string | undefined): string {
  return process ? ` from ${process}` : "";
}

function at([first]: readonly Change[] = []): string {
  return first ? ` at ${first.path}` : "";
}

function numbered(call: RecordedCallName): string {
  return `call ${call.seq} (${requestLine(call)})`;
}
