// What the command line needs to know of secrets, for the lines that it words itself.

import { looksSecret } from "../redact/secret-names.ts";
import { secretParts } from "../redact/secret-parts.ts";
import { OutputTail } from "../run/output-tail.ts";
import { createScrubber } from "../run/scrubber.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, resolveOptions } from "./options/option.ts";
import { optionTable } from "./options/shared.ts";

const REDACTING = optionTable({}, "redact");

/** Whether a variable of this environment has a secret's name, or holds one, as a database's URL may. */
export function isSecretVariable(name: string): boolean {
  return looksSecret(name) || secretParts(name, runtime.processes.environment()[name] ?? "").length > 0;
}

/** Replaces the values of this environment's secret variables in a text, and the matches of `redact`. */
export function secretRemover({ redact }: Given<typeof REDACTING> = {}): (text: string) => string {
  return createScrubber(runtime, resolveOptions(REDACTING, { redact })).text;
}

export interface OutputKeeper {
  /** A job's `onOutput`. */
  add(stream: "stdout" | "stderr", bytes: Uint8Array): void;
  text(stream: "stdout" | "stderr"): string;
}

/** Keeps the end of a program's output, and gives it back as `secretRemover` leaves it. */
export function outputKeeper(keptBytes: number, options: Given<typeof REDACTING>): OutputKeeper {
  const tails = { stdout: new OutputTail(keptBytes), stderr: new OutputTail(keptBytes) };
  return {
    add: (stream, bytes) => tails[stream].add(bytes),
    text: (stream) => secretRemover(options)(tails[stream].text()),
  };
}
