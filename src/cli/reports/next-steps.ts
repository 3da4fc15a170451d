import { ANSWERING, ONE_PROGRAM, OPENING, optionTable, RESTORING } from "../../api/options/shared.ts";
import { narrowestRulesFor } from "../../model/learned.ts";
import { type Line, quoted } from "../../model/printable.ts";
import { crashBehind, type Divergence, type ReplayReport } from "../../model/report.ts";
import type { Arguments } from "../arguments.ts";
import { type Flag, flagsOf } from "../flags.ts";
import { STDIN_FLAG } from "../rerun.ts";

/** The flags that `fork` shares with `replay`. With `--loose`, it wouldn't go live at a changed request. */
const FORK_FLAGS = flagsOf(optionTable({}, ...ANSWERING, ...ONE_PROGRAM, ...RESTORING), STDIN_FLAG);

export interface NextStep {
  readonly why: string;
  /** Quoted for a shell. */
  readonly command: string;
}

/** What to run after a replay that diverged, with the user's own flags and command kept. */
export function nextSteps(report: ReplayReport, args: Arguments, flags: readonly Flag[]): NextStep[] {
  const { divergences, baseUrls = [] } = report;
  const [first] = divergences;
  const replay = (why: string, added: readonly string[], ...dropped: readonly string[]): NextStep => {
    const kept = flags.filter(({ name }) => !dropped.includes(name));
    return { why, command: rerunCommand("replay", args, kept, added) };
  };
  const settings = baseUrls.flatMap(({ variable, recorded }) => (variable ? `${variable}=${quoted(recorded)}` : []));
  if (settings.length > 0) {
    const { why, command } = replay("to use the recorded base URL", []);
    return [{ why, command: [...settings, command].join(" ") }];
  }
  // No flag mends a crash.
  if (!first || crashBehind(report)) return [];
  const ignoring = ignoreRules(first).flatMap((rule) => ["--ignore", rule]);
  const varying = [
    ...(ignoring.length > 0 ? [replay("if that value is meant to vary", ignoring)] : []),
    ...(narrowestRulesFor(first).length > 0
      ? [replay("to find and keep all such rules", ["--learn"], "stdin", "keep-workspace")]
      : []),
  ];
  switch (first.kind) {
    case "exit":
      return first.recorded.code === 0 ? [] : [replay("to let other output pass", ["--ignore-output"])];
    case "response":
      // Another status or body is what a fix is for, and no rule should hide it.
      return first.changes.some(({ path }) => path === "status") ? [] : varying;
    case "stdout":
      return [...varying, replay("to let another stdout pass", ["--ignore-stdout"])];
    case "file":
      return first.problem === "stale"
        ? []
        : [
            ...varying,
            replay("to look at the files that it leaves", ["--keep-workspace", "replayed"], "keep-workspace"),
          ];
    case "out-of-order":
      return args.has("strict") ? [replay("to allow any order", [], "strict")] : [];
    case "refused-connection":
      if (args.list("allow").includes(first.endpoint)) return [];
      return [replay("to let that connection go live", ["--allow", first.endpoint], "isolate")];
    case "never-made": {
      const skipping = first.downloads?.flatMap((url) => ["--may-skip", url]);
      return [
        ...(skipping ? [replay("if the program has that cached", skipping)] : []),
        { why: "to see the recorded calls", command: showCommand(args) },
      ];
    }
  }
  const shared = flags.filter((flag) => FORK_FLAGS.some(({ name }) => name === flag.name));
  const command = rerunCommand("fork", args, shared, ["--at", forkPoint(first)]);
  return [...varying, { why: "to go live from there", command }];
}

/** A line for a shell that runs the user's file and program again, with those of `flags` that the user gave. */
export function rerunCommand(
  name: "replay" | "fork",
  args: Arguments,
  flags: readonly Flag[],
  added: readonly string[] = [],
): string {
  // A header may hold a credential, which isn't to be printed.
  const kept = flags.filter((flag) => flag.name !== "header").flatMap((flag) => wordsFor(flag, args));
  const program = args.program.length > 0 ? ["--", ...args.program] : [];
  return ["codeinstances", name, args.file, ...kept, ...added, ...program].map(quoted).join(" ");
}

function showCommand(args: Arguments): string {
  const opening = flagsOf(optionTable({}, ...OPENING)).flatMap((flag) => wordsFor(flag, args));
  return ["codeinstances", "show", args.file, ...opening].map(quoted).join(" ");
}

export function stepLines(steps: readonly NextStep[]): Line[] {
  return steps.flatMap(({ why, command }): Line[] => [`${why}:`, ["  ", { text: command, style: "strong" }]]);
}

/** The `--ignore` rules that would let a divergence pass. There are none unless they cover all of its changes. */
export function ignoreRules(divergence: Divergence): string[] {
  const changes = ("changes" in divergence && divergence.changes) || [];
  if (changes.some(({ narrowest, ignore }) => !narrowest && !ignore)) return [];
  const rules = changes.flatMap(({ narrowest, ignore }) => narrowest ?? ignore ?? []);
  return [...new Set(changes.length > 0 ? rules : narrowestRulesFor(divergence).map(({ rule }) => rule))];
}

/** The value for `--at`. The nearest call's number is sure to be the place only if all calls before it were followed. */
function forkPoint(divergence: Divergence): string {
  if ("call" in divergence) return String(divergence.call.seq);
  const isNext = "nearest" in divergence && divergence.nearest?.seq === divergence.followed + 1;
  return isNext ? String(divergence.followed + 1) : "divergence";
}

function wordsFor({ name, value }: Flag, args: Arguments): string[] {
  if (value === undefined) return args.has(name) ? [`--${name}`] : [];
  return args.list(name).flatMap((text) => (text.startsWith("-") ? [`--${name}=${text}`] : [`--${name}`, text]));
}
