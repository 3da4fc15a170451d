import type { Wiring, WiringContext } from "./wiring.ts";

/** Makes the fetch and http of newer Nodes follow proxy variables, where no shim does it for them. */
const FOLLOW_VARIABLES = { NODE_USE_ENV_PROXY: "1" };

export function javascript({ shims, command, inherited }: WiringContext): Wiring {
  if (!shims) {
    // Inside another run, the empty value tells that run's shim to leave our program alone.
    return { set: { ...FOLLOW_VARIABLES, ...(inherited.CODEINSTANCES_SETTINGS && { CODEINSTANCES_SETTINGS: "" }) } };
  }
  const preload = `${shims}/javascript/preload.cjs`;
  // Bun takes quotes only round the whole word. Deno reads NODE_OPTIONS, but takes no `=` there.
  const bun = { BUN_OPTIONS: { value: quoted(`--preload=${preload}`), separator: " " } };
  if (forbidsPreload([...command, inherited.NODE_OPTIONS].join(" "))) return { set: FOLLOW_VARIABLES, prepend: bun };
  return { prepend: { ...bun, NODE_OPTIONS: { value: `--require ${quoted(preload)}`, separator: " " } } };
}

function quoted(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&")}"`;
}

/** Under its permission model, Node dies of a `--require` that it may not read. */
function forbidsPreload(line: string): boolean {
  return /(?:^|\s)--(?:experimental-)?permission(?:\s|$)/.test(line) && !/--allow-fs-read[= ]["']?\*/.test(line);
}
