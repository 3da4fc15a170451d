// What a value looks like. A name alone doesn't make a credential, so most rules also ask here.
import { holdsPlaceholder } from "../model/placeholders.ts";

const SHORTEST_SEARCHED = 8;
const SHORTEST_TOKEN = 12;
const PLAIN =
  /^(?:[-+]?[\d.,_]+|true|false|yes|no|on|off|none|null|(?:dis|en)abled|required|optional|undefined|postgres|changeme|(?:my|your|the)?[-_]?(?:pass(?:word)?|pwd|secret))$/i;

/** Numbers, switches and the passwords of tutorials also turn up in prompts, where they are no secret. */
export function isPlain(value: string): boolean {
  return PLAIN.test(value);
}

/** Whether a value can be replaced wherever it appears, without harm to other text. */
export function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST_SEARCHED && !isPlain(value) && !holdsPlaceholder(value);
}

/** A name such as `bookshop` or `acme-store2`, which a program may well use for other things too. */
export function isWords(value: string): boolean {
  return value.length <= 32 && /^[A-Za-z][a-z]+(?:[-_ .][A-Za-z][a-z]+)*\d{0,4}$/.test(value);
}

/** Changes between letters, digits and capitals as often as only random text does. */
export function looksRandom(value: string): boolean {
  const changes = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return value.length >= SHORTEST_TOKEN && !/\s/.test(value) && changes >= Math.max(4, value.length / 7);
}

/** Shorter than most tokens, but no word either. */
export function mixesLettersAndDigits(value: string): boolean {
  return value.length >= SHORTEST_SEARCHED && /\d/.test(value) && /[a-z]/i.test(value) && !/\s/.test(value);
}

/** Could have been issued by a machine. Weaker than `looksRandom`, so it is asked only where a name says so too. */
export function couldBeToken(value: string): boolean {
  return looksRandom(value) || (value.length >= SHORTEST_TOKEN && mixesLettersAndDigits(value));
}

/** An account on a blockchain. It is public, though it is often called a token. */
export function isAddress(value: string): boolean {
  return /^0x[\da-f]{40}$/i.test(value);
}

/** The name of a file, or a path such as `reports/2026` or `user:42`. */
export function isPathLike(value: string): boolean {
  return (
    /^[\w ()/@=:+.-]+\.[a-z][a-z\d]{1,6}$/.test(value) || (/^[\w.-]*[/:][\w/:.-]*$/.test(value) && !looksRandom(value))
  );
}

/** Stands for a value that is filled in elsewhere, as `$TOKEN`, `{key}`, `<password>`, `%s` and `****` do. */
export function isTemplate(value: string): boolean {
  return /^(?:\$[{(A-Z_]|\$\d$|[{<[]|%[s(]|%\w+%$|\*+$|x+$|\.{3}|\\|`)/.test(value);
}
