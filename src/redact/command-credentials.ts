import { CREDENTIAL, fieldRule } from "./fields.ts";
import { headerCredentials } from "./headers.ts";

const OPTION = new RegExp(`^--(?:[a-z]+-)*(?:${CREDENTIAL}|oauth2-bearer)$|^--(?:token|secret)$`, "i");
/** An option may name the file that holds a credential, or be a switch that another option follows. */
const NOT_A_VALUE = /^[-./~@]|^[a-z]:\\|\.[a-z]{2,4}$/i;

/** The credentials that a command line spells out: in an option, a header, a URL or a form, as curl takes them. */
export function commandCredentials(command: readonly string[]): string[] {
  const words = command.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  return words.flatMap((word, index) => credentialsAfter(words[index - 1] ?? "", word));
}

function credentialsAfter(option: string, word: string): string[] {
  if (OPTION.test(option)) return NOT_A_VALUE.test(word) ? [] : [word];
  const [, name = "", value = ""] = /^([^:]*):\s*(.*)$/.exec(word) ?? [];
  if (/^(?:-H|--header)$/.test(option)) return headerCredentials([[name, value]]);
  if (/^(?:-u|--user)$/.test(option) && !value.startsWith("/")) return [value];
  // A script for a shell has spaces, and names its credentials rather than holding them.
  if (/[\s$]/.test(word)) return [];
  const fields = fieldRule("query", () => "")(word, 0, false).spans.map(({ start, end }) => word.slice(start, end));
  return [
    ...fields.filter((field) => !NOT_A_VALUE.test(field)),
    ...(/^[\w+]+:\/\/[^:/@]*:([^/]+)@/.exec(word)?.slice(1) ?? []),
  ];
}
