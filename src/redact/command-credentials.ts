import { headerCredentials } from "./headers.ts";
import { applyRules } from "./rule.ts";
import { CREDENTIAL_FIELD, certaintyOf } from "./secret-names.ts";
import { secretParts } from "./secret-parts.ts";
import { type Syntax, syntaxRule, type Verdict } from "./syntax-rule.ts";
import { isTemplate, looksRandom } from "./value-kinds.ts";

const OPTION = new RegExp(
  `^--(?:[a-z]+[-_.])*(?:${CREDENTIAL_FIELD}|authorization|oauth2-bearer)$|^--(?:token|secret)$`,
  "i",
);
/** An option may name the file that holds a credential, or be a switch that another option follows. */
const NOT_A_VALUE = /^[-./~@]|^[a-z]:\\|\.[a-z]{2,4}$/i;

export type Found = readonly [credential: string, verdict: Verdict];

/** The credentials that a command line spells out: in an option, a header, a URL or a form, as curl takes them. */
export function commandCredentials(command: readonly string[], query: Syntax): Found[] {
  const words = command
    .flatMap((word, index) => (isScript(command, index) ? wordsOfScript(word) : word))
    .flatMap((word) => /^((?:--|-D)[\w.-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  return words.flatMap((word, index) => credentialsAfter(words[index - 1] ?? "", word, query));
}

export function isScript(command: readonly string[], index: number): boolean {
  return /^-[a-z]*c$/.test(command[index - 1] ?? "");
}

/** A word of a shell's script, as it is written. */
export const SCRIPT_WORD = /(?:"[^"]*"|'[^']*'|[^\s"';&|()<>])+/g;

export function unquoted(word: string): string {
  return word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
}

/** Without their quotes. A word that the shell would fill in names its credential rather than holding it, and is left empty. */
function wordsOfScript(script: string): string[] {
  return (script.match(SCRIPT_WORD) ?? []).map((word) => (/[$`]/.test(word) ? "" : unquoted(word)));
}

function credentialsAfter(option: string, word: string, query: Syntax): Found[] {
  const sure = (credential: string): Found => [credential, "credential"];
  if (OPTION.test(option))
    return NOT_A_VALUE.test(word) || isTemplate(word)
      ? []
      : [/^--(?:token|secret)$/i.test(option) ? [word, "guess"] : sure(word)];
  // Such as `--hf-token` and Java's `-Dopenai.api.key`.
  const [, setting = ""] = /^(?:--|-D)(.+)/.exec(option) ?? [];
  if (certaintyOf(setting, word) === "sure" && looksRandom(word) && !NOT_A_VALUE.test(word)) return [[word, "guess"]];
  const [, name = "", value = ""] = /^([^:]*):\s*(.*)$/.exec(word) ?? [];
  if (/^(?:-H|--header)$/.test(option)) return headerCredentials([[name, value]]).map(sure);
  if (/^(?:-u|--user)$/.test(option) && !value.startsWith("/")) return [sure(value)];
  // This is a sentence or a program, and no URL or form.
  if (/[\s$]/.test(word)) return [];
  const fields: Found[] = [];
  const replace = (field: string, verdict: Verdict): string => {
    fields.push([field, verdict]);
    return field;
  };
  applyRules([syntaxRule(query, { replace, asReplayed: (field) => field })], word);
  const others = secretParts("", word).map(({ secret }) => sure(secret));
  return [...fields, ...others].filter(([credential]) => !NOT_A_VALUE.test(credential));
}

/** `NAME=value`, as `env`, `docker run -e` and a shell take it. In a script, the value may be in quotes. */
const ASSIGNMENT = /^(?:--env=|-e(?=[A-Z]))?([A-Z_][A-Z\d_]*)=(.*)$/s;
const IN_SCRIPT = /(?<=^|[\s;(&|])([A-Z_][A-Z\d_]*)=(?:'([^']*)'|"([^"$`\\]*)"|([^\s'"$`\\;&|()<>]+)(?=$|[\s;&|)]))/g;

/** Gives each word with `change` applied to the values of the variables that it sets. */
export function withAssignments(command: readonly string[], change: (name: string, value: string) => string): string[] {
  return command.map((word, index) => {
    return word.replace(
      isScript(command, index) ? IN_SCRIPT : ASSIGNMENT,
      (whole: string, name: string, ...groups: unknown[]) => {
        const value = groups.find((group) => typeof group === "string") ?? "";
        const at = whole.lastIndexOf(value);
        return whole.slice(0, at) + change(name, value) + whole.slice(at + value.length);
      },
    );
  });
}
