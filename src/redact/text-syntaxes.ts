// Credentials that can be told in any text: a prompt, a traceback, a file that a tool has read. Such text may as well
// be an example, so what is found here is never more than a guess.

import { holdsPlaceholder } from "../model/placeholders.ts";
import { literalPattern } from "../model/strings.ts";
import { issuedAtStartOf, issuedFormats } from "./issued-formats.ts";
import { CREDENTIAL_FIELD } from "./secret-names.ts";
import type { Syntax, Verdict } from "./syntax-rule.ts";
import { couldBeToken, isPlain, isTemplate, looksRandom, mixesLettersAndDigits } from "./value-kinds.ts";

/** Not inside a word. An escape or a colour code may end in a letter too. */
const AT_WORD_START = "(?:(?<![A-Za-z\\d])|(?<=\\\\[nrt]|%[\\dA-Fa-f]{2}|\\\\u00[\\dA-Fa-f]{2}|\\[[\\d;]{1,12}m))";
const JWT = /^eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+/;
const UNSIGNED_JWT = /^eyJ[\w-]+\.eyJ[\w-]+$/;
const QUOTE = "(?:\\\\{0,3}[\"'])?";
const IN_URL = "(?:[?&]|&amp;|\\\\u0026)";

const PARAMETER_OPENING = `=(?<=(?:${IN_URL}|;)([\\w.-]{0,40}(?:${CREDENTIAL_FIELD}|accountkey|pwd))=|${IN_URL}(?:key|token|secret)=)`;

/** `?api_key=…` in a URL, and `;AccountKey=…` in a connection string. */
const PARAMETER: Syntax = {
  opening: new RegExp(PARAMETER_OPENING, "gi"),
  value: /(?:[\w%+/=~.!*@$-]|\\\/|\\$){0,4096}/y,
  cues: { atSign: new RegExp(PARAMETER_OPENING, "iy") },
  narrow: (matched) => matched.replace(/\.+$/, ""),
  judge(name, value): Verdict | undefined {
    if (holdsPlaceholder(value) || isTemplate(value)) return undefined;
    if (/pass|pwd/i.test(name)) return judgePassword(value);
    return (name ? mixesLettersAndDigits(value) || looksRandom(value) : value.length >= 20 && couldBeToken(value))
      ? "guess"
      : undefined;
  },
};

const ASSIGNMENT_OPENING = `[:=](?![^,{]{0,15}[,{])(?<=(?:${CREDENTIAL_FIELD}|authorization|accountkey|_token|_secret)${QUOTE} ?.)(?<!(?:page|next|continuation|sync|pagination)_token${QUOTE} ?.) ?${QUOTE}(?:(?:bearer|basic|token) )?`;

/** `API_KEY=…`, `password: …` and `'token': '…'`. Code says the same with a variable's name, so the value must be random. */
const ASSIGNMENT: Syntax = {
  opening: new RegExp(ASSIGNMENT_OPENING, "gi"),
  value: /(?:[\w+/=~.-]|\\\/|\\$){0,4096}/y,
  cues: { atSign: new RegExp(ASSIGNMENT_OPENING, "iy") },
  narrow: (matched) => matched.replace(/\.+$/, ""),
  judge: (_, value) =>
    value.length >= 16 &&
    looksRandom(value) &&
    /\d/.test(value) &&
    !holdsPlaceholder(value) &&
    !UNSIGNED_JWT.test(value)
      ? "guess"
      : undefined,
};

/** No URL holds these, while an escape may be a colour code. Without them, one gigabyte of noise in three would hold a "password". */
const CONTROL = "\\x00-\\x1a\\x1c-\\x1f\\x7f";

const URL_PASSWORD: Syntax = {
  opening: new RegExp(`://(?<![^ -~].?://)[^\\s:/@"'\\\\${CONTROL}]{0,128}:`, "g"),
  value: new RegExp(`[^\\s/@"'\\\\<>${CONTROL}]{0,256}@?`, "y"),
  cues: { atSign: /:\/\//y },
  narrow: (matched) => (matched.endsWith("@") ? matched.slice(0, -1) : undefined),
  judge: (_, value) => (holdsPlaceholder(value) || isTemplate(value) ? undefined : judgePassword(value)),
};

const PRIVATE_KEY: Syntax = {
  opening: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g,
  opensAt: /(?:)/y,
  value: /-----[A-Z ]+-----(?:[\w+/=\s\\:,]|-(?!-)){0,20000}/y,
  cues: { atSign: /-(?<=-----)BEGIN /y },
  judge: (_, value) => (/[A-Za-z\d+/]{40}/.test(value) && !holdsPlaceholder(value) ? "guess" : undefined),
};

function judgePassword(value: string): Verdict | undefined {
  if (isPlain(value)) return undefined;
  return value.length >= 20 && looksRandom(value) ? "guess" : "password";
}

/** JWTs (RFC 7519), and the formats that issuers have published. */
function issued(): Syntax {
  const starts = [...new Set(issuedFormats().flatMap((format) => format.starts)), "eyJ"];
  // A cue's sign must follow two characters. A start with no such sign is searched for as a word.
  const upToSigns = starts.flatMap((start) => /^.{2,}[_.-]/.exec(start)?.[0] ?? []);
  const bySign = [..."_-."].map((sign) => {
    const endings = upToSigns.filter((start) => start.endsWith(sign)).map(literalPattern);
    return `[${sign}](?<=${AT_WORD_START}(?:${endings.join("|")}))`;
  });
  return {
    opening: new RegExp(`(?:${starts.map(literalPattern).join("|")})`, "g"),
    opensAt: new RegExp(AT_WORD_START, "y"),
    value: /[\w+/=.:-]{0,8192}/y,
    cues: {
      atSign: new RegExp(bySign.join("|"), "y"),
      words: starts.filter((start) => !upToSigns.some((known) => start.startsWith(known))),
    },
    narrow: (matched) => JWT.exec(matched)?.[0] ?? issuedAtStartOf(matched),
    // A program that signs a JWT does so with another key on replay.
    judge: (_, value) => (holdsPlaceholder(value) ? undefined : JWT.test(value) ? "signature" : "guess"),
  };
}

let syntaxes: readonly Syntax[] | undefined;

export function textSyntaxes(): readonly Syntax[] {
  syntaxes ??= [PRIVATE_KEY, issued(), PARAMETER, URL_PASSWORD, ASSIGNMENT];
  return syntaxes;
}
