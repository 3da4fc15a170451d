import * as v from "valibot";
import { withRun } from "../format/with-run.ts";
import type { ShownRun } from "../inspect/show/shown-run.ts";
import { OptionError } from "../model/errors.ts";
import { printable, unstyled } from "../model/printable.ts";
import type { Call, Run } from "../model/run.ts";
import { counted } from "../model/wording.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, type OptionType, optional, resolveOptions } from "./options/option.ts";
import { optionTable, WATCHING } from "./options/shared.ts";
import { instancePath, type Path, readWith } from "./options/types.ts";

/** Its flag also takes `#7`, as a transcript writes it. */
const CALL_NUMBER: OptionType<number> = {
  wanted: "a call's number",
  schema: v.number(),
  fromText: readWith("a call's number", (text) => (/^#?\d+$/.test(text) ? Number(text.replace("#", "")) : undefined)),
};

export const SHOW_OPTIONS = optionTable(
  {
    /** Only this call, from 1, with nothing cut short. */
    call: optional(CALL_NUMBER, { "--call <N>": "Show all of this call" }),
  },
  ...WATCHING,
);

export interface ShowOptions extends Given<typeof SHOW_OPTIONS> {}

/** A run as a transcript in plain text, with what is odd in it. */
export function show(file: Path, options: ShowOptions = {}): Promise<string> {
  return withShownRun(file, options, async (shown) =>
    Array.from(await shown.lines(), (line) => `${printable(unstyled(line))}\n`).join(""),
  );
}

/** A run as data, with its model calls decoded: what `show --json` prints. */
export function showJson(file: Path, options: ShowOptions = {}): Promise<Record<string, unknown>> {
  return withShownRun(file, options, async (shown) => {
    const { members, calls } = await shown.json();
    return calls ? { ...members, calls: [...calls] } : members;
  });
}

/** @internal For a caller that takes a long run piece by piece. The file is open until the task ends. */
export async function withShownRun<T>(
  file: Path,
  options: ShowOptions,
  task: (shown: ShownRun) => Promise<T>,
): Promise<T> {
  const settings = resolveOptions(SHOW_OPTIONS, options);
  const path = instancePath(file);
  const { shownRun } = await import("../inspect/show/shown-run.ts");
  return withRun(runtime, path, (run) => task(shownRun(run, chosenCall(run, settings.call), runtime.codecs)), settings);
}

function chosenCall({ calls }: Run, number: number | undefined): Call | undefined {
  if (number === undefined) return undefined;
  const call = calls[number - 1];
  if (call) return call;
  const sentence = (): string => `there is no call ${number}: the run has ${counted(calls.length, "call")}`;
  throw new OptionError("call", "names no call of the run", sentence);
}
