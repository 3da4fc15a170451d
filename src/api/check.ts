// Types don't bind a JavaScript caller, and a wrong option must not pass for a missing one.
import { CodeInstancesError } from "../model/errors.ts";
import { pathOf } from "../runtime/path-of.ts";

/** What an option's value must be. */
export type Rule = readonly [wanted: string, accepts: (value: unknown) => boolean];

/** A rule for each option, so that the compiler notices one that is missing. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export const FLAG: Rule = ["true or false", (value) => typeof value === "boolean"];
export const TEXT: Rule = ["a string", (value) => typeof value === "string"];
export const CALLBACK: Rule = ["a function", (value) => typeof value === "function"];
export const PATH: Rule = ["a path or a file: URL", isPath];
export const TEXTS: Rule = listOf("strings", TEXT[1]);

export function listOf(items: string, accepts: Rule[1]): Rule {
  return [`an array of ${items}`, (value) => Array.isArray(value) && [...value].every((item) => accepts(item))];
}

export function isRecord(value: unknown): value is object {
  return typeof value === "object" && value !== null && !(Symbol.iterator in value);
}

/** An option that is undefined counts as missing. */
export function checkOptions<Options>(options: Options, rules: Rules<Options>): void {
  if (!isRecord(options)) throw wrong("the options", "an object");
  const known = new Map<string, Rule>(Object.entries(rules));
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const rule = known.get(name);
    if (!rule) {
      const names = [...known.keys()].filter((one) => one !== "terminal").sort();
      throw new CodeInstancesError("usage", `unknown option ${JSON.stringify(name)}; there are ${names.join(", ")}`);
    }
    const [wanted, accepts] = rule;
    if (!accepts(value)) throw wrong(name, wanted);
  }
}

export function checkPath(name: string, path: unknown): string {
  if (!isPath(path)) throw wrong(name, PATH[0]);
  return typeof path === "string" ? path : pathOf(path);
}

function isPath(path: unknown): path is string | URL {
  return path instanceof URL ? path.protocol === "file:" : typeof path === "string" && path !== "";
}

function wrong(name: string, wanted: string): CodeInstancesError {
  return new CodeInstancesError("usage", `${name} must be ${wanted}`);
}

/** The core names a wrong value by its flag, which a caller of the library never typed. */
export function inLibraryTerms(error: unknown): unknown {
  if (!(error instanceof CodeInstancesError && error.code === "usage")) return error;
  const message = error.message
    .replace(/^--ignore-host /, "ignoreHosts ")
    .replace(/^--(?=\w+ )/, "")
    .replace(/give one after --$/, "give the option command");
  return message === error.message ? error : new CodeInstancesError("usage", message);
}
