import * as v from "valibot";
import { readAnyInstance } from "../format/any-instance.ts";
import type { ShownFiles } from "../inspect/files/shown-files.ts";
import type { ShownRun } from "../inspect/show/shown-run.ts";
import { concatBytes, decodeUtf8 } from "../model/bytes.ts";
import { OptionError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { type Line, printable, unstyled } from "../model/printable.ts";
import type { Call, Run } from "../model/run.ts";
import { counted } from "../model/wording.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun, withSource } from "../store/open-run.ts";
import { defaulted, type Given, type OptionType, optional, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { BOOLEAN, instancePath, type Path, readWith } from "./options/types.ts";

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
    /** Only what the run changed in its workspace: as a patch that `git apply` takes, or as data. */
    files: defaulted(BOOLEAN, false, { "--files": "Print what the run changed, as a patch" }),
  },
  ...READING,
  "onWarning",
);

export interface ShowOptions extends Given<typeof SHOW_OPTIONS> {}

/** A run as a transcript in plain text, with what is odd in it. */
export function show(file: Path, options: ShowOptions = {}): Promise<string> {
  if (options?.files) return withShownFiles(file, options, patchText);
  return withShownRun(file, options, async (shown) =>
    Array.from(await shown.lines(), (line) => `${printable(unstyled(line))}\n`).join(""),
  );
}

/** A run as data, with its model calls decoded: what `show --json` prints. */
export function showJson(file: Path, options: ShowOptions = {}): Promise<Record<string, unknown>> {
  if (options?.files)
    return withShownFiles(file, options, async ({ folder, json }) => ({ folder, changes: [...json()] }));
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

/** @internal Hands a transcript to `take` as it is made. A long run's first lines come before the rest has been read. `take` resolves to false to stop. */
export async function showInParts(
  file: Path,
  options: ShowOptions,
  take: (lines: Iterable<Line>) => Promise<boolean>,
): Promise<void> {
  const settings = resolveOptions(SHOW_OPTIONS, options);
  const [path, { codecs }] = [instancePath(file), runtime];
  const [{ shownRun }, { isLongRun, showLongRun }] = await Promise.all([
    import("../inspect/show/shown-run.ts"),
    import("../inspect/show/long-run.ts"),
  ]);
  async function show(source: ByteSource): Promise<void> {
    if (settings.call === undefined && isLongRun(source, codecs))
      return showLongRun(source, codecs, path, settings, take);
    const run = await readAnyInstance(source, codecs, path, settings);
    await take(await shownRun(run, chosenCall(run, settings.call), codecs).lines());
  }
  return withSource(runtime, path, show, settings);
}

/** @internal As `withShownRun`, for `files`. `warn` tells the caller's `onWarning`. */
export async function withShownFiles<T>(
  file: Path,
  options: ShowOptions,
  task: (shown: ShownFiles, warn: (message: string) => void) => Promise<T>,
): Promise<T> {
  const settings = resolveOptions(SHOW_OPTIONS, options);
  if (settings.call !== undefined)
    throw new OptionError(
      "files",
      "can't go with a call",
      ({ name }) => `give ${name("files")} or ${name("call")}, not both`,
    );
  const path = instancePath(file);
  const { shownFiles } = await import("../inspect/files/shown-files.ts");
  return withRun(runtime, path, (run) => task(shownFiles(run, path, runtime.codecs), settings.onWarning), settings);
}

async function patchText(shown: ShownFiles, warn: (message: string) => void): Promise<string> {
  for (const omission of shown.omissions) warn(omission);
  const pieces: Uint8Array[] = [];
  for await (const piece of shown.patch("utf8")) pieces.push(piece);
  return decodeUtf8(concatBytes(pieces));
}

function chosenCall({ calls }: Run, number: number | undefined): Call | undefined {
  if (number === undefined) return undefined;
  const call = calls[number - 1];
  if (call) return call;
  const sentence = (): string => `there is no call ${number}: the run has ${counted(calls.length, "call")}`;
  throw new OptionError("call", "names no call of the run", sentence);
}
