import { readFileSync, statSync } from "node:fs";
import * as util from "node:util";
import type { Environment } from "../../model/processes.ts";

const BUN_MODES = ["development", "production", "test"];
const BUN_ENV_FILES = [".env", ".env.local", ...BUN_MODES.flatMap((mode) => [`.env.${mode}`, `.env.${mode}.local`])];

export function environment(): Environment {
  const variables = Object.entries(process.env).filter((pair): pair is [string, string] => pair[1] !== undefined);
  const added = process.versions.bun ? addedByBun() : undefined;
  return Object.fromEntries(variables.filter(([name]) => !added?.has(name)));
}

/** The variables that weren't inherited and still have the value that a `.env` file gave them. */
function addedByBun(): Set<string> | undefined {
  const inherited = textOrNothing("/proc/self/environ");
  if (inherited === undefined) return undefined;
  const inheritedNames = new Set(inherited.split("\0").map((pair) => pair.split("=", 1)[0]));
  const added = new Set<string>();
  if (Object.keys(process.env).every((name) => inheritedNames.has(name))) return added;
  for (const file of BUN_ENV_FILES) {
    const text = textOrNothing(file)?.replace(/^\uFEFF/, "") ?? "";
    for (const [name, value] of Object.entries(util.parseEnv(text) as Environment)) {
      // Bun expands `$NAME`, so such a value can't be compared.
      if (!inheritedNames.has(name) && (value === process.env[name] || value.includes("$"))) added.add(name);
    }
  }
  return added;
}

function textOrNothing(path: string): string | undefined {
  try {
    // A `.env` may be a FIFO that a secrets manager serves, and reading it could block.
    return statSync(path).isFile() ? readFileSync(path, "utf8") : undefined;
  } catch {
    return undefined;
  }
}
