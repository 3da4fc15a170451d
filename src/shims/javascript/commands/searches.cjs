// A program may look for a command before it starts it. See "Searches for a command" in docs/shim-protocol.md.
/** @import { Shim } from "../types.d.ts" */
const { appendFileSync, existsSync, readFileSync } = require("node:fs");
const { basename } = require("node:path");
const { perRun } = require("../per-run.cjs");

const PROCESS = "commandsearches";

/** How often this process has looked for each name. */
const countsIn = perRun(() => /** @type {Map<string, number>} */ (new Map()));

/**
 * Where a command is, or where it was when the run was recorded.
 * @param {Shim} shim
 * @param {string} name
 * @param {() => string | null} search
 * @returns {string | null}
 */
function searchFor({ settings, warn }, name, search) {
  const { tools, values, mode } = settings;
  const real = search();
  if (!tools || !values || !mayBeKept(tools, name)) return real;
  const counts = countsIn(settings);
  const count = counts.get(name) ?? 0;
  counts.set(name, count + 1);
  try {
    const file = `${values.recorded}/${PROCESS}.jsonl`;
    const lines = values.recorded && existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
    /** @type {{ name: string, count: number, path: string }[]} */
    const recorded = lines.map((line) => JSON.parse(line)).filter((one) => one.name === name);
    const known = recorded.find((one) => one.count === count) ?? (mode === "replay" ? recorded.at(-1) : undefined);
    const path = known ? known.path : (real ?? "");
    if (mode !== "replay") appendFileSync(values.log, `${JSON.stringify({ process: PROCESS, name, count, path })}\n`);
    return path || null;
  } catch (error) {
    warn("keep a search for a command", error);
    return real;
  }
}

/** @type {(tools: NonNullable<Shim["settings"]["tools"]>, name: string) => boolean} */
function mayBeKept({ names }, name) {
  return [name, basename(name)].some((one) => new RegExp(names).test(one));
}

module.exports = { searchFor };
