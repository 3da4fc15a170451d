import type { Line } from "../../model/printable.ts";
import { requestLine } from "../../model/report.ts";
import type { Cause, Shrunk } from "../../model/shrink-result.ts";
import { counted } from "../../model/wording.ts";
import { changeLines, indented } from "./change-lines.ts";

const MOST_CHANGES = 3;
const MOST_FIELDS = 20;

export function shrinkLines(result: Shrunk, stoppedBy: string): Line[] {
  const { causes, differing, failure, minimal, runs, output } = result;
  const verb = causes.length === 1 ? "causes" : "together cause";
  return [
    `${causes.length} of ${counted(differing, "differing answer")} ${verb} the failure (${failure}):`,
    ...indented(causes.flatMap(causeLines)),
    minimal
      ? `found in ${counted(runs, "run")}`
      : `stopped by ${stoppedBy} after ${counted(runs, "run")}: this is the best so far, and fewer may do`,
    `wrote ${output}, which fails the same way`,
  ];
}

function causeLines(cause: Cause): Line[] {
  const { seq, goodSeq, outcome, fields, changes } = cause;
  const remark = goodSeq === null ? ` (${outcome}; the good run has no such call)` : "";
  const named = fields.filter(({ kind }) => kind !== "body" || changes.length === 0);
  const inBody = changes.filter(({ path }) => fields.length === 0 || !/^(?:status$|header )/.test(path));
  return [
    [`call ${seq}: `, { text: requestLine(cause), style: "strong" }, remark],
    ...indented([
      ...named
        .slice(0, MOST_FIELDS)
        .map(
          ({ path, good, bad }): Line => [
            { text: path, style: "strong" },
            ": ",
            { text: good ?? "(absent)", style: "added" },
            " in the good run, ",
            { text: bad ?? "(absent)", style: "removed" },
            " in the bad",
          ],
        ),
      ...(named.length > MOST_FIELDS ? [`and ${counted(named.length - MOST_FIELDS, "more field")}`] : []),
      ...(inBody.length > 0
        ? [
            `the whole ${fields.length > 0 ? "body" : "answer"}; [-good-] {+bad+}:`,
            ...indented(changeLines(inBody, MOST_CHANGES)),
          ]
        : []),
    ]),
  ];
}
