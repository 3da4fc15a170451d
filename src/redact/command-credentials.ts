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

function isScript(command: readonly string[], index: number): boolean {
  return /^-[a-z]*c$/.test(command[index - 1] ?? "");
}

/** Without their quotes. A word that the shell would fill in names its credential rather than holding it, and is left empty. */
function wordsOfScript(script: string): string[] {
  const words = script.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|()<>])+/g) ?? [];
  return words.map((word) => (/[$`]/.test(word) ? "" : word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")));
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

const REDIS_PROGRAM = "(?:redis|valkey)-(?:cli|server|benchmark)";
/** In a command line of those programs, a password follows each of these. */
const BEFORE_REDIS_PASSWORD = "-a|--pass|AUTH|(?:--)?(?:requirepass|masterauth)";
const IS_REDIS_PROGRAM = new RegExp(`(?:^|/)${REDIS_PROGRAM}$`);
const IS_BEFORE_REDIS_PASSWORD = new RegExp(`^(?:${BEFORE_REDIS_PASSWORD})$`);
const REDIS_IN_SCRIPT = new RegExp(`\\b${REDIS_PROGRAM}\\s[^;&|\\n]*`, "g");
const REDIS_PASSWORD_IN_SCRIPT = new RegExp(
  `(\\s(?:${BEFORE_REDIS_PASSWORD})\\s+)(?:'([^']+)'|"([^"$\`\\\\]+)"|([^\\s'"$\`\\\\()<>]+)(?=$|[\\s)]))`,
  "g",
);

/** Gives each word with `change` applied to Redis's passwords. They are known by their place, so they may be short. */
export function withRedisPasswords(command: readonly string[], change: (password: string) => string): string[] {
  const program = command.findIndex((word) => IS_REDIS_PROGRAM.test(word));
  const inLine = (line: string): string =>
    line.replace(REDIS_PASSWORD_IN_SCRIPT, (whole: string, before: string, ...groups: unknown[]) => {
      const password = groups.find((group) => typeof group === "string") ?? "";
      return before + whole.slice(before.length).replace(password, () => change(password));
    });
  return command.map((word, index) => {
    if (isScript(command, index) && (program < 0 || program > index)) return word.replace(REDIS_IN_SCRIPT, inLine);
    const isAfterOption = program >= 0 && index > program && IS_BEFORE_REDIS_PASSWORD.test(command[index - 1] ?? "");
    return isAfterOption && word !== "" ? change(word) : word;
  });
}
