// Credentials that are known by the name of their field, in a body or a URL whose syntax is known.
import { holdsPlaceholder, REDACTED } from "../model/placeholders.ts";
import { issuerPrefixOf, startsAsFirstRulesSay } from "./issued-formats.ts";
import { CREDENTIAL_FIELD } from "./secret-names.ts";
import type { Syntax, Verdict } from "./syntax-rule.ts";
import { couldBeToken, isAddress, isPathLike, isPlain } from "./value-kinds.ts";

const SIGNED_URL = "x-(?:amz|goog)-(?:signature|credential|security-token)|awsaccesskeyid";
const SIGNATURE = new RegExp(`^(?:${SIGNED_URL}|assertion|signature|sig|oauth_signature)$`, "i");
const EXACT = new RegExp(`^(?:x[-_]?)?(?:${CREDENTIAL_FIELD})$|^oauth_token$`, "i");
/** Such as `db_password` and `openaiApiKey`. */
const PREFIXED = `[\\w.-]{0,40}?(?:${CREDENTIAL_FIELD})`;
/** These are as often something else: an issue's key, a token of a model's reply. */
const DOUBTFUL = "key|token|secret|authorization";
const IS_DOUBTFUL = new RegExp(`^(?:${DOUBTFUL})$`, "i");
const PARAMETER = `${PREFIXED}|${DOUBTFUL}|${SIGNED_URL}|assertion|signature|sig|oauth_(?:token|signature)`;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const SCHEME = /^(?:basic|bearer|token)(?: |\+|%20)/i;
/** As in `"client_secret": {"value": "…"}`. */
const WRAPPED = '(?:\\{\\s{0,40}"value": ?)?';
/** No service issues a shorter key. */
const SHORTEST_KEY = 12;

export type FieldSyntax = "json" | "query" | "multipart" | "xml" | "signedUrl" | "proxy";

/** `namesDecide`: as in files of format version 1, a doubtful name in a query or a form is enough. */
export function fieldSyntaxes(namesDecide: boolean): Record<FieldSyntax, Syntax> {
  const judgeParameter = namesDecide ? (): Verdict => "credential" : judgeDoubting;
  return {
    // Inside a JSON string every quote has a backslash before it, so this can't match the text of a prompt.
    json: {
      opening: new RegExp(`"(?<!\\\\")(${PREFIXED}|${DOUBTFUL})"\\s{0,40}:\\s{0,40}${WRAPPED}"`, "gi"),
      value: /[^"\\\n]*(?:\\.?[^"\\\n]*){0,4096}/y,
      cues: { atSign: NAME_BEFORE_COLON },
      judge(name, value): Verdict | undefined {
        if (!namesDecide) return isLabel(name, value) ? undefined : judgeMember(name, value);
        return /^authorization$/i.test(name) || startsAsFirstRulesSay(value) ? "credential" : judgeMember(name, value);
      },
    },
    query: { opening: new RegExp(`(?:^|[?&#])(${PARAMETER})=`, "gi"), value: /[^&#\s]*/y, judge: judgeParameter },
    multipart: {
      opening: new RegExp(`form-data; ?name="?(${PARAMETER})"?\\r\\n(?:[\\w-]+:.*\\r\\n){0,3}\\r\\n`, "gi"),
      value: /[^\r]*/y,
      judge: judgeParameter,
    },
    xml: {
      opening: new RegExp(`<(?:\\w{1,20}:)?(${PREFIXED}|${DOUBTFUL})(?:\\s[^<>]{0,160})?(?<!/)>\\s{0,40}`, "gi"),
      value: /[^<\r\n]*/y,
      judge: judgeMember,
    },
    signedUrl: {
      opening: new RegExp(`(?:[?&]|&amp;|\\\\u0026)(${SIGNED_URL}|signature|sig)=`, "gi"),
      value: /(?:[\w%+/=~-]|\\\/|\\$){0,8192}/y,
      cues: { atSign: /=(?<=(?:sig|signature|credential|token|keyid)=)/iy },
      judge: (name, value) =>
        isSignature(name, value) || (namesDecide && value.length >= 20) ? "signature" : undefined,
    },
    // The credential of our own proxy, as a program prints it from its environment or a verbose client from its header.
    proxy: {
      opening: /\/\/run:|Basic cnVuO/g,
      value: /\w*/y,
      cues: { atSign: /:(?<=\/\/run:)/y, words: ["Basic cnVuO"] },
      judge: (_, value) => (value.length === 32 || value.length === 43 ? "signature" : undefined),
    },
  };
}

const NAME_BEFORE_COLON = /:(?<=(?:key|token|secret|pass(?:word|wd|phrase)|ion|verifier)"\s{0,40}:)\s{0,40}["{]/iy;

/** A member of JSON or XML. The program acts on these, so replacing one that is no credential would change the run. */
function judgeMember(name: string, value: string): Verdict | undefined {
  if (!IS_DOUBTFUL.test(name)) return judgeNamed(name, value);
  if (issuerPrefixOf(value) || (/^authorization$/i.test(name) && SCHEME.test(value))) return "credential";
  // A UUID there is mostly the id of a job or a page.
  if (/^token$/i.test(name) && UUID.test(value)) return undefined;
  const isData = /^key$/i.test(name) || isPathLike(value) || isAddress(value);
  return !isData && value.length >= 20 && couldBeToken(value) ? "guess" : undefined;
}

/** The words of a form or a translation, as in `"password": "Enter your password"`. */
function isLabel(name: string, value: string): boolean {
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[-_.]/g, " ").toLowerCase();
  return /^[A-Z][A-Za-z ]{0,80}[.:?]?$/.test(value) && new RegExp(`\\b${words}\\b`, "i").test(value);
}

/** Under a short name it may also be a function's signature, or a sentence. */
function isSignature(name: string, value: string): boolean {
  return (
    name.length > "signature".length || (value.length >= 20 && !/[(,]|%2[08C]/i.test(value) && !holdsPlaceholder(value))
  );
}

/** A parameter of a query or a form. */
function judgeDoubting(name: string, value: string): Verdict | undefined {
  if (SIGNATURE.test(name)) return isSignature(name, value) || value === REDACTED ? "signature" : "guess";
  if (!IS_DOUBTFUL.test(name)) return judgeNamed(name, value);
  if (issuerPrefixOf(value) || SCHEME.test(value)) return "credential";
  const plain = value.replace(/%2F/gi, "/").replace(/%3A/gi, ":");
  if (/^(?:true|false|[01])$/i.test(value) || isPathLike(plain)) return undefined;
  return /^key$/i.test(name) && value.length < SHORTEST_KEY ? undefined : "guess";
}

/** A longer name may be about a credential, as `has_password` is. */
function judgeNamed(name: string, value: string): Verdict | undefined {
  const isAbout =
    !EXACT.test(name) &&
    (/^(?:has|is|use|needs?|requires?|show|forgot)(?:[-_]|[A-Z])/.test(name) || isPlain(value) || value.includes(" "));
  return isAbout && !value.startsWith("-----BEGIN") ? undefined : "credential";
}
