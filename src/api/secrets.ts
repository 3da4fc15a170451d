// What the command line needs to know of secrets, for the lines that it words itself.

import { looksSecret } from "../redact/secret-names.ts";
import { secretParts } from "../redact/secret-parts.ts";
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
