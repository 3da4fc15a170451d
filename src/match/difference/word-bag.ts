const SKETCH_SIZE = 128;
/** Past this, a text is judged by its two ends. */
const LONGEST_TEXT = 1 << 20;

/** The hashes of a text's words, sorted: enough to tell how far apart two texts are without aligning them. */
export type WordBag = Int32Array;

/** As much of a text as is judged. */
export function bothEnds(text: string): string {
  const half = LONGEST_TEXT / 2;
  return text.length > LONGEST_TEXT ? text.slice(0, half) + text.slice(-half) : text;
}

export function wordBag(whole: string): WordBag {
  const text = bothEnds(whole);
  const hashes: number[] = [];
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const separates = code < 48 || (code >= 58 && code <= 64) || (code >= 123 && code <= 127);
    if (!separates) hash = Math.imul(hash ^ code, 0x9e3779b1) + 1;
    // In scripts without spaces, each character counts as a word.
    if (hash === 0 || !(separates || code >= 0x2e80)) continue;
    hashes.push(hash);
    hash = 0;
  }
  if (hash !== 0) hashes.push(hash);
  return Int32Array.from(hashes).sort();
}

/** How many words only one of the two has. */
export function bagDistance(a: WordBag, b: WordBag): number {
  let shared = 0;
  for (let inA = 0, inB = 0; inA < a.length && inB < b.length; ) {
    const order = (a[inA] ?? 0) - (b[inB] ?? 0);
    if (order === 0) shared++;
    if (order <= 0) inA++;
    if (order >= 0) inB++;
  }
  return a.length + b.length - 2 * shared;
}

/** Above 0, and 1 for the same words. */
export function bagLikeness(a: WordBag, b: WordBag): number {
  return 1 - bagDistance(a, b) / (a.length + b.length + 1);
}

/** A bag folded to a fixed size, so that thousands can be kept. Distances between sketches are estimates. */
export function sketchOf(bag: WordBag): Int32Array {
  const sketch = new Int32Array(SKETCH_SIZE);
  for (const hash of bag) {
    const slot = (hash >>> 20) % SKETCH_SIZE;
    sketch[slot] = (sketch[slot] ?? 0) + 1;
  }
  return sketch;
}

/** Makes `sum` the sketch of both texts together. With -1, takes the other text out again. */
export function addSketch(sum: Int32Array, other: Int32Array, times: 1 | -1): void {
  for (let slot = 0; slot < SKETCH_SIZE; slot++) sum[slot] = (sum[slot] ?? 0) + times * (other[slot] ?? 0);
}

export function sketchDistance(a: Int32Array, b: Int32Array): number {
  let distance = 0;
  for (let slot = 0; slot < SKETCH_SIZE; slot++) distance += Math.abs((a[slot] ?? 0) - (b[slot] ?? 0));
  return distance;
}
