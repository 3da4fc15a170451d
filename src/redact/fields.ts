import type { Rule, Span } from "./rule.ts";

/** Names that mean a credential wherever they stand. `_` also stands for `-` and for nothing, in any letter case. */
export const CREDENTIAL = (
  "(?:x_)?api_key|api_token|api_secret|access_token|refresh_token|id_token|auth_token|session_token|subject_token|" +
  "client_secret|client_assertion|code_verifier|secret_key|secret_access_key|private_key|subscription_key|password|authorization"
).replaceAll("_", "[-_]?");
const SIGNED_URL = "x-(?:amz|goog)-(?:signature|credential|security-token)|awsaccesskeyid";
const PARAMETER = `${CREDENTIAL}|${SIGNED_URL}|key|token|secret|assertion|signature|sig|oauth_(?:token|signature)`;

/** In JSON these are mostly something else: an issue's key, a token of a model's reply. */
const AMBIGUOUS = /^(?:key|token|secret)$/i;
/** Prefixes that issuers put on credentials so that they can be recognised. */
export const ISSUED =
  /^(?:[sr]k[-_]|ek_|gsk_|hf_|xai-|AIza|ya29\.|gh[opsur]_|github_pat_|glpat-|xox[a-z]-|whsec_|eyJ).{16}/;

/** Gives what stands for a field's value. */
export type Replacer = (value: string) => string;

interface Syntax {
  /** Ends where the value starts. Its group, if it has one, is the name. */
  readonly opening: RegExp;
  readonly value: RegExp;
  /** False only if the text has no opening. Finding one character is many times faster than trying a pattern. */
  mayOpen?(text: string): boolean;
  accepts?(name: string, value: string): boolean;
}

const SYNTAXES = {
  // Inside a JSON string every quote has a backslash before it, so this can't match the text of a prompt.
  json: {
    opening: new RegExp(`"(?<!\\\\")(${CREDENTIAL}|key|token|secret)"\\s{0,40}:\\s{0,40}"`, "gi"),
    value: /[^"\\\n]*(?:\\.?[^"\\\n]*){0,4096}/y,
    mayOpen: (text) => holds(text, ":", /(?<="\s{0,40}):\s{0,40}"/y),
    accepts: (name, value) => !AMBIGUOUS.test(name) || ISSUED.test(value),
  },
  query: { opening: new RegExp(`(?:^|[?&#])(?:${PARAMETER})=`, "gi"), value: /[^&#\s]*/y },
  multipart: {
    opening: new RegExp(`form-data; ?name="?(?:${PARAMETER})"?\\r\\n(?:[\\w-]+:.*\\r\\n){0,3}\\r\\n`, "gi"),
    value: /[^\r]*/y,
  },
  signedUrl: {
    opening: new RegExp(`(?:[?&]|&amp;|\\\\u0026)(${SIGNED_URL}|signature|sig)=`, "gi"),
    value: /(?:[\w%+/=~-]|\\\/|\\$){0,8192}/y,
    mayOpen: (text) => holds(text, "=", /(?<=sig|signature|credential|token|keyid)=/iy),
    accepts: (name, value) => name.length > "signature".length || value.length >= 20,
  },
  // The credential of our own proxy, as a program prints it from its environment or a verbose client from its header.
  proxy: {
    opening: /\/\/run:|Basic cnVuO/g,
    value: /\w*/y,
    mayOpen: (text) => text.includes("//run:") || text.includes("Basic cnVuO"),
    accepts: (_, value) => value.length === 32 || value.length === 43,
  },
} satisfies Record<string, Syntax>;

export type FieldSyntax = keyof typeof SYNTAXES;

/**
 * Finds the values of well-known credential fields. Where the value decides, it is judged `asReplayed`: otherwise a
 * variable's value would be blanked when recorded, and its placeholder left alone on replay.
 */
export function fieldRule(syntax: FieldSyntax, replace: Replacer, asReplayed: Replacer = (value) => value): Rule {
  const { opening, value: valuePattern, mayOpen, accepts }: Syntax = SYNTAXES[syntax];
  return (text, from, more) => {
    const spans: Span[] = [];
    if (mayOpen?.(text) === false) return { spans, undecided: text.length };
    opening.lastIndex = 0;
    for (let match = opening.exec(text); match; match = opening.exec(text)) {
      const start = opening.lastIndex;
      valuePattern.lastIndex = start;
      const value = valuePattern.exec(text)?.[0] ?? "";
      const end = start + value.length;
      if (more && end === text.length) return { spans, undecided: start };
      opening.lastIndex = end;
      if (value === "" || end <= from || accepts?.(match[1] ?? "", asReplayed(value)) === false) continue;
      const replacement = replace(value);
      if (replacement !== value) spans.push({ start, end, replacement });
    }
    return { spans, undecided: text.length };
  };
}

/** Whether a sticky pattern matches at any place where the sign stands. */
function holds(text: string, sign: string, pattern: RegExp): boolean {
  for (let at = text.indexOf(sign); at >= 0; at = text.indexOf(sign, at + 1)) {
    pattern.lastIndex = at;
    if (pattern.test(text)) return true;
  }
  return false;
}
