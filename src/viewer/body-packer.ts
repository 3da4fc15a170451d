import type { BodyJson } from "../inspect/body.ts";
import { decodeBase64 } from "../model/bytes.ts";
import { detached, sharedLength } from "../model/strings.ts";
import type { PageBody } from "./page-data.ts";
import { piecesOf } from "./pieces-of.ts";

/** In characters. A request may hold a whole context, and costs only what is new in it. */
export const LONGEST_TEXT = 8_000_000;
/** Once a run's bodies have taken this much of the page, each further one gets a glimpse. */
const BUDGET = 100_000_000;
const GLIMPSE = 1000;
const BINARY_BYTES = 384;
const BASES_PER_FAMILY = 8;
/** The characters of all bases. */
const MOST_HELD = 64_000_000;

/** An earlier text that a new one may be spelled from. A family is the bases that are likely to be alike, as of one URL. */
interface Base {
  readonly seq: number;
  readonly text: string;
}

/** Fits one run's bodies into a page. */
export class BodyPacker {
  readonly #bases = new Map<string, Base[]>();
  #spent = 0;
  #held = 0;

  whole(content: BodyJson, size: number): PageBody {
    if (typeof content !== "string")
      return "omitted" in content
        ? { size, pieces: [], note: `Left out of this page: ${content.omitted}.` }
        : binary(content.base64, size);
    const { text, note } = this.#capped(content);
    this.#spent += text.length;
    return { size, pieces: [text], note };
  }

  /** Stores a request as pieces of an earlier one from the first of its `families` that has any. */
  request(content: BodyJson, size: number, seq: number, families: readonly string[]): PageBody {
    if (typeof content !== "string" || content === "") return this.whole(content, size);
    const { text, note } = this.#capped(content);
    const base = nearest(text, families.map((family) => this.#bases.get(family)).find(Boolean) ?? []);
    const pieces = base ? piecesOf(text, base.text) : [text];
    this.#keep({ seq, text }, families);
    for (const piece of pieces) if (typeof piece === "string") this.#spent += piece.length;
    return { size, pieces, note, base: pieces.some(Array.isArray) ? base?.seq : undefined };
  }

  /** Keeps a text for later ones to refer to. Past `MOST_HELD`, the families that were added to longest ago are dropped. */
  #keep(base: Base, families: readonly string[]): void {
    for (const family of families) {
      const all = [base, ...(this.#bases.get(family) ?? [])];
      const kept = all.slice(0, BASES_PER_FAMILY);
      this.#bases.delete(family);
      this.#bases.set(family, kept);
      this.#held += base.text.length - charactersIn(all.slice(BASES_PER_FAMILY));
    }
    for (const [family, bases] of this.#bases) {
      if (this.#held <= MOST_HELD || families.includes(family)) break;
      this.#bases.delete(family);
      this.#held -= charactersIn(bases);
    }
  }

  #capped(text: string): { text: string; note?: string } {
    const limit = this.#spent > BUDGET ? GLIMPSE : LONGEST_TEXT;
    if (text.length <= limit) return { text };
    const [kept, all] = [limit, text.length].map((count) => count.toLocaleString("en"));
    return { text: detached(text.slice(0, limit)), note: `This page holds the first ${kept} of ${all} characters.` };
  }
}

function charactersIn(bases: readonly Base[]): number {
  return bases.reduce((sum, { text }) => sum + text.length, 0);
}

/** The newest base, unless an older one shares far more of the start: conversations may interleave. */
function nearest(text: string, newestFirst: readonly Base[]): Base | undefined {
  let best: { base: Base; shared: number } | undefined;
  for (const base of newestFirst) {
    const shared = sharedLength(text, 0, base.text, 0);
    if (!best || shared > best.shared + 64) best = { base, shared };
    if (best.shared > text.length * 0.9) break;
  }
  return best?.base;
}

function binary(base64: string, size: number): PageBody {
  const start = base64.slice(0, (BINARY_BYTES / 3) * 4);
  const pairs = Array.from(decodeBase64(start), (byte, at) => {
    return byte.toString(16).padStart(2, "0") + (at % 16 === 15 ? "\n" : " ");
  });
  const note =
    start === base64 ? "Binary, in hex." : `Binary. This page holds the first ${BINARY_BYTES} bytes, in hex.`;
  return { size, pieces: [pairs.join("").trimEnd()], note };
}
