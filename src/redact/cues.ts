// Most text holds no credential, and trying each syntax on it would take a pass for each. So a syntax names cues, one of which is
// in every text that it can open in, and one search finds the cues of all.

export interface Cues {
  /**
   * A sticky pattern that matches at one of the signs `:=_.-`. In a binary body, only a sign that follows two characters of ASCII text
   * is tried. So the syntax must need at least that much before its sign.
   */
  readonly atSign?: RegExp;
  /** For openings that have no such sign. */
  readonly words?: readonly string[];
}

const SIGNS = ":=_.-";
/** A longer text is remembered only until the running code is done, so that it doesn't stay in memory. */
const LONGEST_KEPT = 2 * 1024 * 1024;

export class CueFinder {
  readonly #anywhere: RegExp;
  readonly #here: RegExp;
  /** One rule after another asks about the same text. */
  #latest: { readonly text: string; readonly places: readonly number[] } | undefined;

  /** `all` has the cues of every syntax that will be asked about. */
  constructor(all: readonly (Cues | undefined)[]) {
    // Joined, the patterns all ignore case, so each place is tried again with a syntax's own. None may refer back to a group.
    const anyCue = all.flatMap((cues) => cues?.atSign?.source ?? []).join("|");
    // This finds a sign and then steps back to try the cues there, which is several times as fast as trying them everywhere.
    this.#anywhere = new RegExp(`[${SIGNS}](?<=(?=${anyCue}).)`, "gi");
    this.#here = new RegExp(anyCue, "iy");
  }

  holds(text: string, { atSign, words }: Cues): boolean {
    if (atSign) for (const at of this.#placesIn(text)) if (matchesAt(atSign, text, at)) return true;
    return words?.some((word) => text.includes(word)) ?? false;
  }

  #placesIn(text: string): readonly number[] {
    if (this.#latest?.text === text) return this.#latest.places;
    const places = text.includes("\0") ? this.#placesInBinary(text) : this.#placesInText(text);
    this.#latest = { text, places };
    if (text.length > LONGEST_KEPT) queueMicrotask(this.#forget);
    return places;
  }

  readonly #forget = (): void => {
    this.#latest = undefined;
  };

  #placesInText(text: string): number[] {
    const places: number[] = [];
    for (this.#anywhere.lastIndex = 0; this.#anywhere.test(text); ) places.push(this.#anywhere.lastIndex - 1);
    return places;
  }

  /** Among random bytes, going from sign to sign takes half as long as a pattern's own search. */
  #placesInBinary(text: string): number[] {
    const places: number[] = [];
    for (const sign of SIGNS) {
      for (let at = text.indexOf(sign); at >= 0; at = text.indexOf(sign, at + 1)) {
        const followsText = at < 2 || (text.charCodeAt(at - 1) | text.charCodeAt(at - 2)) <= 0x7f;
        if (followsText && matchesAt(this.#here, text, at)) places.push(at);
      }
    }
    return places;
  }
}

function matchesAt(sticky: RegExp, text: string, at: number): boolean {
  sticky.lastIndex = at;
  return sticky.test(text);
}
