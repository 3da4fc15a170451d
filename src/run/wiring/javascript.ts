import { behindEnv } from "../../model/env-command.ts";
import { bunExecutableAt } from "../bun-executable.ts";
import { findProgram } from "../find-program.ts";
import type { Prefix, Wiring, WiringContext } from "./wiring.ts";

/** Makes the fetch and http of newer Nodes follow proxy variables, where no shim does it for them. */
const FOLLOW_VARIABLES = { NODE_USE_ENV_PROXY: "1" };

/** In the shims' folder. */
export const PRELOAD_FILE = "/javascript/preload.cjs";

export function javascript(context: WiringContext): Wiring {
  const { shims, command, inherited } = context;
  if (!shims) {
    // Inside another run, the empty value tells that run's shim to leave our program alone.
    return { set: { ...FOLLOW_VARIABLES, ...(inherited.CODEINSTANCES_SETTINGS && { CODEINSTANCES_SETTINGS: "" }) } };
  }
  const preload = shims + PRELOAD_FILE;
  // Bun takes quotes only round the whole word. Deno reads NODE_OPTIONS, but takes no `=` there.
  const bun: Record<string, Prefix> = diesOfBunOptions(context)
    ? {}
    : { BUN_OPTIONS: { value: quoted(`--preload=${preload}`), separator: " " } };
  if (forbidsPreload([...command, inherited.NODE_OPTIONS].join(" "))) return { set: FOLLOW_VARIABLES, prepend: bun };
  return { prepend: { ...bun, NODE_OPTIONS: { value: `--require ${quoted(preload)}`, separator: " " } } };
}

function diesOfBunOptions({ command, inherited, directory, files }: WiringContext): boolean {
  const program = behindEnv(command, inherited);
  const path = program.command[0] && findProgram(files, program.command[0], program.env, directory);
  return !!path && !!bunExecutableAt(files, path)?.refusesPreload;
}

function quoted(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&")}"`;
}

/** Under its permission model, Node dies of a `--require` that it may not read. */
export function forbidsPreload(line: string): boolean {
  return /(?:^|[\s=])--(?:experimental-)?permission(?:\s|$)/.test(line) && !/--allow-fs-read[= ]["']?\*/.test(line);
}
