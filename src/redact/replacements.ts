import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import { holdsPlaceholder, REDACTED } from "../model/placeholders.ts";
import { issuerPrefixOf, startsAsFirstRulesSay } from "./issued-formats.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import { checkDigitsFor, checkedPlaceholderFor, type Label, placeholderFor, secretRangeIn } from "./placeholder-for.ts";
import { RecentResults } from "./recent-results.ts";
import { applyRules } from "./rule.ts";
import { spelledLike } from "./spellings.ts";
import type { Replacing, Verdict } from "./syntax-rule.ts";
import { couldBeToken, isDistinctive } from "./value-kinds.ts";

const SHORTEST_REMEMBERED = 12;
/** Searching for a value takes time by its length, and no service issues a longer one. */
const LONGEST_REMEMBERED = 4096;
const SCHEME = /^(?:basic|bearer|token) /i;

/** Decides what stands for a credential that a rule has found. Values are byte text, with their escapes. */
export class Replacements {
  readonly #secrets: KnownSecrets;
  readonly #firstRules: boolean;
  readonly #noted: RecentResults<true>;

  /** `firstRules`: as in files of format version 1, where a credential with no variable is a bare placeholder. */
  constructor(secrets: KnownSecrets, firstRules: boolean) {
    this.#secrets = secrets;
    this.#firstRules = firstRules;
    this.#noted = new RecentResults(secrets);
  }

  /** For the fields of what the program sends. */
  readonly sent: Replacing = {
    asReplayed: (written) => this.#asReplayed(written),
    replace: (written, verdict) => {
      if (verdict === "guess" || verdict === "credential") this.noteIssued(written, verdict);
      if (verdict === "guess") return this.#guessed(written, false);
      if (verdict === "credential" && !this.#firstRules) this.noteSent(unescaped(written));
      // It is blanked alike wherever it came from, so that a request with another credential is the same.
      return REDACTED;
    },
  };

  /** For the fields of what it receives. On replay it gets the placeholder, and passes that on. */
  readonly received: Replacing = {
    asReplayed: (written) => this.#asReplayed(written),
    replace: (written, verdict) => {
      if (verdict === "guess") return this.#guessed(written, true);
      const known = this.#asReplayed(written);
      if (holdsPlaceholder(written) || (known !== written && holdsOnlyPlaceholder(known))) return known;
      return this.#replace(written, verdict === "signature" || this.#firstRules ? undefined : () => ({}), true);
    },
  };

  /** For any text. The rule for known values has been over it already. */
  readonly inText: Replacing = {
    asReplayed: (written) => written,
    // A variable's password may be too short to search for. In a URL it gets what a replay will have there.
    replace: (written, verdict) =>
      (verdict === "password" && !this.#firstRules ? this.#secrets.byValue.get(unescaped(written)) : undefined) ??
      this.#replace(written, (secret) => labelFor(verdict, secret), false),
  };

  /** The program has sent this as its credential. A server's error or the program's log may repeat it. */
  noteSent(credential: string): void {
    this.#noted.of(credential, () => {
      this.#noteSent(credential);
      return true;
    });
  }

  #noteSent(credential: string): void {
    if (this.#firstRules) {
      if (issuerPrefixOf(credential) || startsAsFirstRulesSay(credential)) this.#remember(credential, REDACTED);
      return;
    }
    const secret = credential.replace(SCHEME, "");
    // A JWT is told by its shape, and a program may sign a new one for every call.
    if (secretRangeIn(secret)[0] > 0) return;
    this.#remember(secret, placeholderFor(secret, labelFor("guess", secret)));
  }

  /** Counts only in a server's response. The server may have made this token, and used it before. */
  noteIssued(written: string, issued: "credential" | "guess"): void {
    const { focus } = this.#secrets;
    if (!focus?.isResponding || holdsPlaceholder(this.#asReplayed(written))) return;
    const secret = unescaped(written.trim().replace(/^"(.*)"$/, "$1")).replace(SCHEME, "");
    if (couldBeToken(secret) && secret.length <= LONGEST_REMEMBERED && secretRangeIn(secret)[0] === 0)
      focus.addLate(secret, { placeholder: checkedPlaceholderFor(secret), issued });
  }

  /** The command line has this credential, so on replay the program gets its placeholder. */
  noteGiven(credential: string, verdict: Verdict): void {
    if (this.#firstRules) this.#remember(credential, REDACTED);
    else this.#replace(decodeLatin1(encodeUtf8(credential)), (secret) => labelFor(verdict, secret), true);
  }

  #asReplayed(written: string): string {
    const searched = applyRules([this.#secrets.rule], written);
    return this.#secrets.byValue.get(unescaped(written)) ?? searched;
  }

  #guessed(written: string, remembers: boolean): string {
    const known = this.#asReplayed(written);
    return holdsPlaceholder(known) ? known : this.#replace(written, (secret) => labelFor("guess", secret), remembers);
  }

  /** With no `labelOf`, nothing of the shape is kept. */
  #replace(written: string, labelOf: ((secret: string) => Label) | undefined, remembers: boolean): string {
    const scheme = labelOf ? (SCHEME.exec(written)?.[0].length ?? 0) : 0;
    const [start, end] = labelOf ? secretRangeIn(written.slice(scheme)).map((at) => at + scheme) : [];
    const secret = unescaped(written.slice(start, end));
    // A JWT with no signature has no secret.
    if (secret === "") return written;
    const placeholder = labelOf ? placeholderFor(secret, labelOf(secret)) : REDACTED;
    if (remembers) this.#remember(secret, placeholder);
    return labelOf ? written.slice(0, start) + spelledLike(written, placeholder) + written.slice(end) : placeholder;
  }

  #remember(secret: string, placeholder: string): void {
    const fits = secret.length >= SHORTEST_REMEMBERED && secret.length <= LONGEST_REMEMBERED;
    // A server masks a secret with a row of stars, which other text has too.
    const isMask = new Set(secret).size < 4;
    if (fits && !isMask && isDistinctive(secret) && !secret.includes(" ")) {
      this.#secrets.remember(secret, placeholder);
    }
  }
}

function labelFor(verdict: Verdict, secret: string): Label {
  if (verdict === "password") return { checkDigits: 2 };
  return verdict === "guess" ? { checkDigits: checkDigitsFor(secret) } : {};
}

/** False for a value of which only a part was known. */
function holdsOnlyPlaceholder(value: string): boolean {
  return /^(?:\w+ )?(?:eyJ[\w-]+\.[\w-]+\.|[\w.-]{0,16})(?:REDACTED|5ec2e7ed)[\w-]*=*$/.test(value);
}

function unescaped(written: string): string {
  const text = decodeUtf8(encodeLatin1(written));
  try {
    return text.includes("\\") ? String(JSON.parse(`"${text}"`)) : decodeURIComponent(text);
  } catch {
    return text;
  }
}
