import { fileChangesOf } from "../model/file-changes.ts";
import { type Line, printable, quoted, unstyled } from "../model/printable.ts";
import type { Run } from "../model/run.ts";
import type { Transcript } from "../model/transcript.ts";
import { counted, shortened } from "../model/wording.ts";
import { exceptionOf } from "./failure/failure.ts";
import { readablePatch } from "./files/readable-patch.ts";
import { describeOutcome, hasFailed } from "./outcome.ts";
import { lastLines } from "./output-text.ts";
import { callsLines, factLines } from "./show/transcript-lines.ts";

// These keep a report under GitHub's 65,536 characters for an issue.
const LAST_CALLS = 4;
const MOST_LINES = 40;
const PATCH_LINES = 60;
const LINE_CHARACTERS = 200;
const OUTPUT_BYTES = 16 * 1024;

/** Text from the run stands only inside fences, where no link, mention, image or HTML takes effect. */
export function markdownReport(file: string, run: Run, transcript: Transcript): string[] {
  const { start, exit, calls } = run;
  const exception = hasFailed(start, exit) ? exceptionOf(run) : undefined;
  // A signal's name comes from the file too.
  const outcome = describeOutcome(start, exit).replace(/[^\w -]/g, "");
  const odd = transcript.oddities.map(({ message }) => message);
  const recent = calls.slice(-LAST_CALLS);
  return [
    `## Agent run: ${shortened(outcome, 40)}, ${counted(calls.length, "call")}`,
    "",
    ...fenced(head(factLines(run, transcript))),
    ...section(
      "Error",
      exception
        ? [
            exception.heading,
            ...head(
              exception.frames.map(({ text }) => `  at ${text}`),
              10,
            ),
          ]
        : [],
    ),
    ...section("Odd spots", head(odd)),
    ...section(
      recent.length < calls.length ? `The last ${recent.length} calls` : "Calls",
      tail([...callsLines(run, transcript, recent)], 2 * MOST_LINES),
    ),
    ...section("Changed files", patchLines(run), "diff"),
    ...section("End of stderr", tail(lastLines(run, "stderr", OUTPUT_BYTES))),
    ...section("End of stdout", tail(lastLines(run, "stdout", OUTPUT_BYTES))),
    "",
    "### To reproduce",
    "",
    ...fence(commands(file, run), "sh"),
  ];
}

function patchLines(run: Run): Line[] {
  const lines: Line[] = [];
  for (const line of readablePatch(fileChangesOf(run)?.changes ?? [])) {
    if (lines.length === PATCH_LINES) return [...lines, "… show --files has the rest"];
    lines.push(line);
  }
  return lines;
}

function commands(file: string, run: Run): string[] {
  const { start } = run;
  const path = quoted(file.startsWith("-") ? `./${file}` : file);
  return [
    `codeinstances replay ${path}${start.command.length === 0 ? " -- YOUR_COMMAND" : ""}`,
    `codeinstances show ${path}`,
    ...(fileChangesOf(run)?.changes?.length ? [`codeinstances show --files ${path}`] : []),
    `codeinstances view ${path}`,
  ];
}

function head(lines: readonly Line[], most = MOST_LINES): Line[] {
  return lines.length > most ? [...lines.slice(0, most), `… ${lines.length - most} more`] : [...lines];
}

function tail(lines: readonly Line[], most = MOST_LINES): Line[] {
  return lines.length > most ? ["…", ...lines.slice(-most)] : lines.slice(lines[0] === "" ? 1 : 0);
}

function section(title: string, lines: readonly Line[], language?: string): string[] {
  return lines.length > 0 ? ["", `### ${title}`, "", ...fenced(lines, language)] : [];
}

function fenced(lines: readonly Line[], language = "text"): string[] {
  return fence(
    lines.map((line) => shortened(printable(unstyled(line).replaceAll("\t", "    ")), LINE_CHARACTERS)),
    language,
  );
}

/** Longer than any run of backticks inside it. */
function fence(lines: readonly string[], language: string): string[] {
  const longest = (lines.join("\n").match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const mark = "`".repeat(longest + 1);
  return [mark + language, ...lines, mark];
}
