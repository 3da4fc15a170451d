import { messageOf, OptionError } from "../model/errors.ts";
import { type JsonPath, parseJsonPath } from "./json-path.ts";

export type FieldPlace = "query" | "form" | "header";

/** One `--ignore`. A plain rule may stand for several things: a body is only ever one of them. */
export interface IgnoreRule {
  readonly text: string;
  /** How it was understood, for a message. */
  readonly reading: string;
  readonly path?: JsonPath;
  readonly field?: { readonly name: string; readonly places: readonly FieldPlace[] };
  readonly pattern?: RegExp;
  /** Only what this matches is ignored, and only in the value that `path` leads to. */
  readonly inValue?: RegExp;
  /** It applies to the lines of stdout and stderr, and to no request. */
  readonly inOutput?: RegExp;
  /** It applies to the lines of the files that a run leaves in its workspace, and to no request. */
  readonly inFiles?: RegExp;
  /** Its `path` counts only in a JSON-RPC message. */
  readonly isForRpc?: boolean;
  /** Set if it comes from `builtInRules`, and not from the user. */
  readonly builtIn?: { readonly agent: string; readonly covers: string };
}

const SLASHED = /^\/(.+)\/([gimsu]*)$/s;

export function parseIgnoreRule(text: string): IgnoreRule {
  const [, lines, slashed = ""] = /^(output|file):(.*)$/s.exec(text) ?? [];
  const [, inLines, lineFlags = ""] = SLASHED.exec(slashed) ?? [];
  if (inLines !== undefined) {
    const pattern = compiled(text, inLines, lineFlags);
    if (lines === "file") return { text, reading: "a regular expression for files", inFiles: pattern };
    return { text, reading: "a regular expression for output", inOutput: pattern };
  }
  const [, written, rest = text] = /^(json|query|form|header|regex):(.*)$/is.exec(text) ?? [];
  const prefix = written?.toLowerCase();
  if (rest.trim() === "") throw badRule(text, "is empty");
  if (prefix === "regex") return patternRule(text, rest, "");
  if (prefix === "query" || prefix === "form" || prefix === "header") {
    const name = prefix === "header" ? rest.trim().toLowerCase() : rest.trim();
    return { text, reading: `a ${prefix} field`, field: { name, places: [prefix] } };
  }
  const name = rest.trim();
  const path = parseJsonPath(name);
  if (prefix === "json") return path ? { text, reading: "a JSON path", path } : inValueRule(text, name);
  const [, source, flags = ""] = SLASHED.exec(text) ?? [];
  if (source !== undefined) return patternRule(text, source, flags);
  // `req-.*` would pass for a path, but no key ends like that.
  if (path && !/[-_]\.\*/.test(name)) {
    const isBare = path.length === 1 && path[0]?.kind === "key" && path[0].key === name;
    const steps = isBare ? path.map((step) => ({ ...step, anyDepth: true })) : path;
    return { text, reading: "a JSON path or a parameter", path: steps, field: { name, places: ["query", "form"] } };
  }
  if (/[\\[({|+*?^]/.test(text) && !/^\$[.[]/.test(name)) return patternRule(text, text, "");
  throw badRule(
    text,
    "isn't a JSON path, a parameter or a /pattern/; put json:, query:, form:, header: or regex: first",
  );
}

export function describeIdleRule({ text, reading }: IgnoreRule): string {
  return `--ignore "${text}" matched nothing (read as ${reading})`;
}

/** `PATH=/PATTERN/`. */
function inValueRule(text: string, written: string): IgnoreRule {
  const [, place = "", slashed = ""] = /^(.*?)=(\/.*)$/s.exec(written) ?? [];
  const [path, [, source, flags = ""]] = [parseJsonPath(place), SLASHED.exec(slashed) ?? []];
  if (!path || source === undefined) throw badRule(text, "isn't a JSON path such as messages[*].id");
  return { text, reading: "a regular expression at a JSON path", path, inValue: compiled(text, source, flags) };
}

function patternRule(text: string, source: string, flags: string): IgnoreRule {
  return { text, reading: "a regular expression", pattern: compiled(text, source, flags) };
}

function compiled(text: string, source: string, flags: string): RegExp {
  try {
    return new RegExp(source, `g${flags.replace("g", "")}`);
  } catch (error) {
    throw badRule(text, `isn't a JSON path or a regular expression (${messageOf(error).split(": ").at(-1)})`);
  }
}

function badRule(text: string, problem: string): OptionError {
  return new OptionError("ignore", `"${text.replace(/[\r\n]/g, " ")}" ${problem}`);
}
