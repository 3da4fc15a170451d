// Finds the secrets in a variable's value. That may be one credential, or a URL, a connection string, a list of headers
// or a JSON document that holds some. The rest stays, since the program needs it on replay.
import { headerCredentials } from "./headers.ts";
import { issuedAtStartOf, tellingStartOf } from "./issued-formats.ts";
import { secretRangeIn } from "./placeholder-for.ts";
import { type Certainty, CREDENTIAL_FIELD, certaintyOf, isSettingName, looksSecret } from "./secret-names.ts";
import { couldBeToken, isDistinctive, isPlain, isTemplate, looksRandom, mixesLettersAndDigits } from "./value-kinds.ts";

export interface SecretPart {
  /** Where it is written in the value. */
  readonly start: number;
  readonly end: number;
  /** Without the escapes that it has there. */
  readonly secret: string;
  readonly certainty: Certainty;
  /** The whole PEM, if this is the inside of a private key. */
  readonly pem?: string;
}

const URL_START = /^[a-z][\w+.:-]*:\/\//i;
const URL_USER = /[a-z]:\/\/([^:/@\s]*)(?::([^/\s]*|(?!\d+[/#]|:)[^@\s,;?]{1,128}))?@/dgi;
/** Go's `user:password@tcp(host)` and Oracle's `jdbc:oracle:thin:user/password@host`. */
const OTHER_USER = /^(?:[\w.-]+:(?!\/\/)(\S+)@(?:tcp|unix)\(|jdbc:oracle:\w+:\w+\/(\S+)@)/d;
const HEADER_LINE = /(?<=^|[\n,])[ \t]*([\w-]+): *([^\r\n,]+)/dg;
const PAIR = /(?<=^|[?&;,\s])([\w.-]+) ?= ?(?:'([^']*)'|\{([^}]*)\}|((?:(?:bearer|basic|token) )?[^&;,\s]+))/dgi;
const SECRET_PAIR = new RegExp(`(?:${CREDENTIAL_FIELD}|accountkey)$|^(?:pwd|pass|sig|token|secret)$`, "i");
const SCHEME = /^(?:bearer|basic|token)(?: |%20)/i;
const JSON_STRING = /"((?:[^"\\]|\\.)*)"(\s*:)?/dg;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*-----/gs;

/** In order. `name` is empty for a text that has none. */
export function secretParts(name: string, value: string): SecretPart[] {
  if (isJson(value)) return partsOfJson(name, value);
  if (value.includes("-----BEGIN ")) return privateKeysIn(value);
  const inner = [
    ...urlUsers(value),
    ...otherUser(value),
    ...pairs(name, value),
    ...issuedIn(value),
    ...webhookPath(name, value),
  ];
  const scheme = SCHEME.exec(value)?.[0].length ?? 0;
  const certainty = scheme > 0 && couldBeToken(value.slice(scheme)) ? "sure" : certaintyOf(name, value);
  const hasOwnSyntax = URL_START.test(value) || /^[\w -]+=[^=]+[;& ][\w -]+=[^=]/.test(value);
  if (!certainty || (hasOwnSyntax && inner.length > 0)) return apart(inner);
  // A switch such as `USE_AUTH=true` is no secret, but a program may need its password to be set, however poor.
  if (value === "" || (isPlain(value) && !/(?:PASSWORD|PWD|API_?KEY)$/i.test(name))) return [];
  const isIssued = inner.some(({ end }) => end === value.length);
  return [partAt(value, scheme, value.length, isIssued ? "sure" : certainty)];
}

function partAt(value: string, from: number, to: number, certainty: Certainty = "sure"): SecretPart {
  const [inside, end] = secretRangeIn(value.slice(from, to));
  const start = inside < end ? inside : 0;
  return { start: from + start, end: from + end, secret: value.slice(from + start, from + end), certainty };
}

function percentDecoded(part: SecretPart): SecretPart {
  try {
    return { ...part, secret: decodeURIComponent(part.secret) };
  } catch {
    return part;
  }
}

/** A URL's password. With no password, or a stock one, the user's name may be a token itself. */
function urlUsers(value: string): SecretPart[] {
  return [...value.matchAll(URL_USER)].flatMap(({ 1: user = "", 2: password, indices }) => {
    const looksIssued = tellingStartOf(user) !== "" || (user.length >= 20 && couldBeToken(user));
    const isToken = looksIssued && (!password || password === "x-oauth-basic");
    const range = isToken ? indices?.[1] : password && indices?.[2];
    return range && !isTemplate(value.slice(...range)) ? [percentDecoded(partAt(value, ...range))] : [];
  });
}

function otherUser(value: string): SecretPart[] {
  const range = OTHER_USER.exec(value)?.indices?.slice(1).find(Boolean);
  return range && !isTemplate(value.slice(...range)) ? [partAt(value, ...range)] : [];
}

/** `name=value` in a query, a connection string or a list of headers. */
function pairs(variable: string, value: string): SecretPart[] {
  const isHeaders = /HEADERS?$/i.test(variable);
  const found = [...value.matchAll(PAIR), ...(isHeaders ? value.matchAll(HEADER_LINE) : [])];
  return found.flatMap(({ 1: name = "", indices }) => {
    const [from, to] = indices?.slice(2).find(Boolean) ?? [0, 0];
    const start = from + (SCHEME.exec(value.slice(from, to))?.[0].length ?? 0);
    const text = value.slice(start, to);
    const isSecret = isHeaders
      ? headerCredentials([[name, text]]).length > 0 || looksRandom(text)
      : SECRET_PAIR.test(name) || (/^(?:key|code)$/i.test(name) && couldBeToken(text));
    return isSecret && text !== "" && !isTemplate(text) ? [percentDecoded(partAt(value, start, to))] : [];
  });
}

function issuedIn(value: string): SecretPart[] {
  return [...value.matchAll(/(?<![A-Za-z\d])[A-Za-z]/g)].flatMap(({ index }) => {
    const rest = value.slice(index, index + 8192);
    const found = /^eyJ[\w-]+\.eyJ[\w-]+\.[\w-]{16,}/.exec(rest)?.[0] ?? issuedAtStartOf(rest);
    return found ? [partAt(value, index, index + found.length)] : [];
  });
}

/** Whoever knows a webhook's address can post to it. */
function webhookPath(name: string, value: string): SecretPart[] {
  const found = /HOOK/i.test(name) ? /^https?:\/\/[^\s?#]+\/([^\s/?#]{8,})/d.exec(value) : undefined;
  const [range, last = ""] = [found?.indices?.[1], found?.[1]];
  if (range && last.length >= 16 && couldBeToken(last)) return [partAt(value, ...range)];
  return range && mixesLettersAndDigits(last) ? [partAt(value, ...range, "guess")] : [];
}

/** A key is often given on one line, with `\n` where it breaks. */
function privateKeysIn(value: string): SecretPart[] {
  const withLineBreaks = (text: string): string => text.replace(/(?:\r|\\+r)?(?:\n|\\+n)/g, "\n");
  return [...value.matchAll(PRIVATE_KEY)].map(({ 0: pem, index }) => {
    const part = partAt(value, index, index + pem.length);
    return { ...part, secret: withLineBreaks(part.secret), pem: withLineBreaks(pem) };
  });
}

function isJson(value: string): boolean {
  try {
    return /^[[{]/.test(value) && typeof JSON.parse(value) === "object";
  } catch {
    return false;
  }
}

/** Each string is read like a variable that has its key for a name. In a secret variable, any string may be secret. */
function partsOfJson(variable: string, value: string): SecretPart[] {
  let key = "";
  return [...value.matchAll(JSON_STRING)].flatMap(({ 1: written = "", 2: colon, index }) => {
    if (colon) {
      key = written;
      return [];
    }
    const isAboutAccount = isSettingName(key) || /(?:^id|_id|Id)$/.test(key);
    const name = isAboutAccount ? "" : key;
    const own = secretParts(name, written);
    const isWhole = own.length === 0 && looksSecret(variable) && !isAboutAccount && isDistinctive(written);
    const found = isWhole && !URL_START.test(written) ? [partAt(written, 0, written.length)] : own;
    return found.map((part) => ({
      ...part,
      start: index + 1 + part.start,
      end: index + 1 + part.end,
      secret: part.pem ? part.secret : jsonDecoded(part.secret),
      certainty: looksSecret(variable) ? "sure" : part.certainty,
    }));
  });
}

function jsonDecoded(text: string): string {
  try {
    return String(JSON.parse(`"${text}"`));
  } catch {
    return text;
  }
}

function apart(parts: SecretPart[]): SecretPart[] {
  const sorted = parts.sort((a, b) => a.start - b.start || b.end - a.end);
  return sorted.filter(({ start }, index) => sorted.slice(0, index).every(({ end }) => end <= start));
}
