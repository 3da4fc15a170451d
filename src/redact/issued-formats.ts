// The published formats of issued credentials, from secretlint's recommended rules.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { holdsPlaceholder } from "../model/placeholders.ts";
import { couldBeToken, looksRandom } from "./value-kinds.ts";

/** The part of secretlint's interface for rules that is used here. */
interface LintRule {
  readonly meta: { readonly id: string };
  create(context: object, options: object): { file?(source: object): unknown };
}

export interface IssuedFormat {
  /** Every credential of the format begins with one of these. */
  readonly starts: readonly string[];
  /** Matches at the start of a text. */
  readonly pattern: RegExp;
}

/** These find a secret by what stands around it, which text-syntaxes.ts does for a stream; or they find no secret at all. */
const OTHER_RULES = /-(?:aws|gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** After an optional test for a word's start: perhaps a choice of words, and then plain characters. */
const LITERAL_START = /^(?:\(\?<!.*?\)|\\b)?(?:\((?:\?:|\?<\w+>)?([\w|]+)\))?((?:[\w:-]|\\[./])*)(?![?*{])/;
/** Where a field's name already suggests a credential, these beginnings settle it. They are too short to search for. */
const TELLING_START =
  /^(?:[sr]k[-_]|ek_|gsk_|hf_|xai-|AIza|ya29\.|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|whsec_|eyJ(?=[\w-]+\.))/;

let formats: readonly IssuedFormat[] | undefined;

export function issuedFormats(): readonly IssuedFormat[] {
  formats ??= (rules as unknown as LintRule[]).filter(({ meta }) => !OTHER_RULES.test(meta.id)).flatMap(formatsOf);
  return formats;
}

/**
 * A rule wants a whole file, and running them all would slow a download to a few megabytes a second. So each is run
 * once, on a file that only notes which patterns are tried on it.
 */
function formatsOf(rule: LintRule): IssuedFormat[] {
  const tried: RegExp[] = [];
  const content = {
    matchAll(pattern: RegExp): never[] {
      tried.push(pattern);
      return [];
    },
  };
  rule.create({ createTranslator: () => String }, {}).file?.({ content, filePath: "", ext: "" });
  // One pattern is for any URL with a certain password, which is no format of its own.
  return tried
    .filter(({ source }) => !source.startsWith("https?"))
    .map(({ source, flags }) => {
      const [, words = "", rest = ""] = LITERAL_START.exec(source) ?? [];
      const starts = words.split("|").map((word) => word + rest.replaceAll("\\", ""));
      return { starts, pattern: new RegExp(`^(?:${source})`, flags.replace("g", "")) };
    });
}

/** The credential that a text begins with. One that is spelled like `ghp_xxxx…` is an example from some manual. */
export function issuedAtStartOf(text: string): string | undefined {
  for (const { starts, pattern } of issuedFormats()) {
    const start = starts.find((one) => text.startsWith(one));
    const found = start === undefined ? undefined : pattern.exec(text)?.[0];
    if (found && (looksRandom(found) || /\d.*\d/.test(found.slice(start?.length)))) return found;
  }
  return undefined;
}

/** How an issuer's keys begin, if this value begins so. It may yet be a made-up key, or a name such as `hf_cache`. */
export function tellingStartOf(value: string): string {
  return TELLING_START.exec(value)?.[0] ?? "";
}

/** In files of format version 1, such a beginning was enough. */
export function startsAsFirstRulesSay(value: string): boolean {
  const start = value.startsWith("eyJ") ? "eyJ" : tellingStartOf(value);
  return start !== "" && value.length >= start.length + 16;
}

/** The beginning by which a value's issuer can be told, or nothing. It is no secret. */
export function issuerPrefixOf(value: string): string {
  const hasToken = looksRandom(value) || value.split(/[\W_]/).some(couldBeToken);
  if (!hasToken && !holdsPlaceholder(value)) return "";
  for (const { starts } of issuedFormats()) {
    const start = starts.find((one) => value.startsWith(one) && value.length >= one.length + 16);
    if (start) return start;
  }
  const start = tellingStartOf(value);
  return value.length >= start.length + 16 ? start : "";
}
