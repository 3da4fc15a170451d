import { decodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import { base64Core, base64End, base64Leads, rewriteBase64 } from "./base64-secret.ts";
import { applyRules, type Rule, type Span, withoutOverlaps } from "./rule.ts";
import { readSpelled, type Spellings, spelledLike, spellingsOf } from "./spellings.ts";

/** One encoding of one secret. */
interface Needle {
  readonly spellings: Spellings;
  readonly replacement: string;
  readonly onFound: (() => void) | undefined;
  readonly base64?: { readonly offset: number; readonly leads: readonly string[] };
}

interface Index {
  /** Finds the first characters of any needle, natively. */
  readonly finder: RegExp;
  readonly byFirstCharacter: ReadonlyMap<string, readonly Needle[]>;
  /** Matches at the first bytes of a needle that the end of a text cuts short, and perhaps at others. */
  readonly tailFinder: RegExp;
  /** By their last character. */
  readonly leads: ReadonlyMap<string, readonly string[]>;
}

const FINDER_CHARACTERS = 8;
/** More than the bytes that the finder's characters can take. */
const TAIL = 96;

/** Finds secrets whose values are known, however they are encoded. */
export class KnownValues {
  /** How many have ever been added. */
  added = 0;
  readonly #needles = new Map<string, Needle[]>();
  #index: Index | undefined;

  /** A value keeps the first replacement that it was given. Returns whether it is new. */
  add(value: string, replacement: string, onFound?: () => void): boolean {
    if (this.#needles.has(value)) return false;
    const bytes = decodeLatin1(encodeUtf8(value));
    const encoded = [0, 1, 2].map((offset) => ({
      spellings: base64Core(bytes, offset),
      replacement,
      onFound,
      base64: { offset, leads: base64Leads(bytes, offset) },
    }));
    this.#needles.set(value, [{ spellings: [...value].map(spellingsOf), replacement, onFound }, ...encoded]);
    this.#index = undefined;
    this.added++;
    return true;
  }

  has(value: string): boolean {
    return this.#needles.has(value);
  }

  delete(value: string): void {
    this.#needles.delete(value);
    this.#index = undefined;
  }

  readonly rule: Rule = (text, from, more) => {
    if (this.#needles.size === 0) return { spans: [], undecided: text.length };
    this.#index ??= indexOf([...this.#needles.values()].flat());
    const { byFirstCharacter, leads } = this.#index;
    const spans: Span[] = [];
    let undecided = text.length - (more ? longestEnding(text, text.length, leads.get(text.slice(-1)) ?? []) : 0);
    let encodedUntil = 0;
    for (const position of candidates(this.#index, text, more)) {
      for (const { spellings, replacement, onFound, base64 } of byFirstCharacter.get(text.charAt(position)) ?? []) {
        const { end, cutShort } = readSpelled(spellings, text, position);
        if (end === undefined && !cutShort) continue;
        const lead = base64 ? longestEnding(text, position, base64.leads) : 0;
        if (base64?.offset && lead === 0) continue;
        const start = position - lead;
        if (more && cutShort) undecided = Math.min(undecided, start);
        if (end === undefined || end <= from) continue;
        onFound?.();
        if (!base64) spans.push({ start, end, replacement: spelledLike(text.slice(start, end), replacement) });
        else if (start >= encodedUntil) {
          const run = base64End(text, end);
          encodedUntil = run.end;
          if (more && run.open) undecided = Math.min(undecided, start);
          const place = { start, end: run.end, offset: base64.offset };
          spans.push(rewriteBase64(text, place, (decoded) => applyRules([this.rule], decoded)));
        }
      }
    }
    return { spans: withoutOverlaps(spans), undecided };
  };
}

/** Where a needle may start. Near the end of a text that goes on, too little of one may be there for the finder. */
function candidates({ finder, tailFinder }: Index, text: string, more: boolean): number[] {
  const tail = more ? Math.max(0, text.length - TAIL) : text.length;
  const positions: number[] = [];
  const collect = (pattern: RegExp, from: number, to: number): void => {
    pattern.lastIndex = from;
    for (let match = pattern.exec(text); match && match.index < to; match = pattern.exec(text)) {
      positions.push(match.index);
      pattern.lastIndex = match.index + 1;
    }
  };
  if (tail > 0) collect(finder, 0, tail);
  if (more) collect(tailFinder, tail, text.length);
  return positions;
}

function longestEnding(text: string, end: number, forms: readonly string[]): number {
  return forms.reduce((longest, form) => (text.endsWith(form, end) ? Math.max(longest, form.length) : longest), 0);
}

function indexOf(needles: readonly Needle[]): Index {
  const literal = (form: string): string =>
    form.replace(/\W/g, (sign) => `\\x${sign.charCodeAt(0).toString(16).padStart(2, "0")}`);
  const anyOf = (forms: readonly string[]): string =>
    forms.length > 1 ? `(?:${forms.map(literal).join("|")})` : forms.map(literal).join("");
  const starts = needles.map(({ spellings }) => spellings.slice(0, FINDER_CHARACTERS).map(anyOf).join(""));
  const byFirstCharacter = new Map<string, Needle[]>();
  for (const needle of needles) {
    for (const first of new Set(needle.spellings[0]?.map((form) => form.charAt(0)))) {
      byFirstCharacter.set(first, [...(byFirstCharacter.get(first) ?? []), needle]);
    }
  }
  const leads = needles.flatMap(({ base64 }) => base64?.leads ?? []);
  const unfinished = leads.some((lead) => lead.length > 1) ? ["%", "%2", "\\"] : [];
  const byLastCharacter = new Map<string, string[]>();
  for (const lead of new Set([...leads, ...unfinished])) {
    byLastCharacter.set(lead.slice(-1), [...(byLastCharacter.get(lead.slice(-1)) ?? []), lead]);
  }
  const openings = [...new Set(needles.flatMap(({ spellings }) => openingsOf(spellings)))];
  const cutShort = [...byFirstCharacter.keys()].map((first) => `${literal(first)}$`);
  return {
    finder: new RegExp([...new Set(starts)].join("|"), "g"),
    tailFinder: new RegExp([...openings.map(literal), ...cutShort].join("|"), "g"),
    byFirstCharacter,
    leads: byLastCharacter,
  };
}

/** The first two bytes of each way to write a needle. */
function openingsOf([first = [], second = [""]]: Spellings): string[] {
  return first.flatMap((form) => second.map((next) => (form + next).slice(0, 2)));
}
