// A program may parse a credential, or check how it starts and how long it is. So a placeholder has the shape of what it
// replaces. None needs more escaping than the secret did.
import { encodeUtf8 } from "../model/bytes.ts";
import { checkOf, HEX_MARK, REDACTED, variablePlaceholder } from "../model/placeholders.ts";
import { issuerPrefixOf, tellingStartOf } from "./issued-formats.ts";
import { couldBeToken, isWords, looksRandom } from "./value-kinds.ts";

export interface Label {
  /** Of the variable that held the secret. */
  readonly name?: string;
  /** How many digits of the secret's check to keep, so that another value gets another placeholder. */
  readonly checkDigits?: number;
}

/** A shorter secret may have been chosen by a person, and its length would help to guess it. */
const SHORTEST_KEPT_LENGTH = 20;
/** Four, and what parts them. */
const MOST_FIELDS = 7;
const HEXADECIMAL = /^(?:0x)?(?:[\da-f]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
const PREFIX =
  /^[a-z]{2,5}[-_](?:(?:proj|svcacct|admin|ant|or|lf|live|test|dev|prod|pt|sk)[-_])?(?:(?:api|v)\d\d?-)?(?=.)/;
const JWT = /^eyJ[\w-]+\.[\w-]+\.(?=[\w-]*$)/;
const WEB_ADDRESS = /^https?:\/\/[^\s?#]+\/(?=[^\s/?#]{8,}$)/;
const PEM_START = /^-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\+[nr])*/;

/** The check of a long secret leaves far too much of it to guess. */
export function checkDigitsFor(secret: string): number {
  return secret.length >= 24 && couldBeToken(secret) ? 8 : 4;
}

/** One that no other secret shares. */
export function checkedPlaceholderFor(secret: string): string {
  return placeholderFor(secret, { checkDigits: checkDigitsFor(secret) });
}

/**
 * Where the secret itself is in a credential. A JWT is of no use without its signature, and programs read its claims.
 * A webhook's address is secret by its last part, and a private key by what stands between its two labels.
 */
export function secretRangeIn(credential: string): readonly [start: number, end: number] {
  const start = (JWT.exec(credential) ?? WEB_ADDRESS.exec(credential) ?? PEM_START.exec(credential))?.[0].length ?? 0;
  const end = PEM_START.test(credential)
    ? credential.slice(start).search(/(?:\s|\\+[nr])*(?:-----END|$)/) + start
    : credential.length;
  return [start, end];
}

export function placeholderFor(secret: string, { name, checkDigits }: Label): string {
  const label = [name, checkDigits && checkOf(encodeUtf8(secret), checkDigits)].filter(Boolean).join("_");
  const marked = label ? variablePlaceholder(label) : REDACTED;
  const digest = checkOf(encodeUtf8(label), 8);
  if (HEXADECIMAL.test(secret)) {
    const digits = [...(HEX_MARK + digest)];
    // A UUID's version and variant, the 13th and 17th digits, are no secret.
    if (secret.includes("-"))
      digits.splice(12, 4, secret.charAt(14), ...digits.slice(12, 15), secret.charAt(19), digits[15] ?? "");
    return secret.replace(/^0x|[^-]/gi, (found) => (found.length > 1 ? found : (digits.shift() ?? "0")));
  }
  const prefix = prefixOf(secret, name);
  if (/\s|\\/.test(secret) || isWords(secret)) return prefix + marked;
  const fields = label && !issuerPrefixOf(secret) ? secret.split(/([:.|])/) : [];
  if (fields.length > 1 && fields.length <= MOST_FIELDS && couldBeToken(secret)) return withSameFields(fields, marked);
  if (secret.length < SHORTEST_KEPT_LENGTH && isShortBase64(secret, name)) {
    const letters = marked.replaceAll("_", "");
    return letters.padEnd(Math.ceil(letters.length / 4) * 4, "A");
  }
  const padding = /(?<=[\w+/-]{14})={1,2}$/.exec(secret)?.[0] ?? "";
  if (!padding && (!label || secret.length < SHORTEST_KEPT_LENGTH)) return prefix + marked;
  const rest = secret.slice(prefix.length, secret.length - padding.length);
  // Base64 has no underscore. Its `A` stands for zeros.
  const isBase64 = /^[A-Za-z\d+/]+$/.test(rest);
  const spelled = isBase64 ? marked.replaceAll("_", "") : marked;
  const fitting = spelled.length < rest.length ? spelled : REDACTED + digest;
  const text = spelled.length < rest.length || isBase64 || padding || !prefix ? fitting : marked;
  return prefix + text.padEnd(rest.length, "A") + padding;
}

/** Too short for a placeholder of its own length, so it gets a longer one that decodes too. */
function isShortBase64(secret: string, name = ""): boolean {
  const isLikely = secret.endsWith("=") || (/KEY|SECRET|B(?:ASE)?64/i.test(name) && /[a-z\d][A-Z]/.test(secret));
  return isLikely && secret.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(secret);
}

/** Programs split a key such as Telegram's `123456:AAE…`. `fields` has each separator between its neighbours. */
function withSameFields(fields: readonly string[], marked: string): string {
  const longest = fields.reduce(
    (best, field, index) => (field.length >= (fields[best]?.length ?? 0) ? index : best),
    0,
  );
  const filler = (field: string): string =>
    /^[:.|]$/.test(field) ? field : field.replace(/./g, /^\d+$/.test(field) ? "1" : "A");
  return fields.map((field, index) => (index === longest ? marked.padEnd(field.length, "A") : filler(field))).join("");
}

/** Such as `sk-proj-`. An unknown issuer's, such as `tvly-`, is kept only where it can't be the first word of a password. */
function prefixOf(secret: string, name = ""): string {
  const issued = /^A[KS]IA(?=[A-Z\d]{16}$)/.exec(secret)?.[0] ?? issuerPrefixOf(secret);
  // A made-up key such as `sk-test` is checked by its beginning too.
  const issuers = issued || (name ? tellingStartOf(secret) : "");
  const words = PREFIX.exec(secret)?.[0] ?? "";
  const isPrefix =
    issuers !== "" ||
    (/KEY|TOKEN/i.test(name) && secret.length >= words.length + 16 && looksRandom(secret.slice(words.length)));
  return isPrefix && words.length > issuers.length ? words : issuers;
}
