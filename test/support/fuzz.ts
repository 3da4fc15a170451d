import fc from "fast-check";

const written = process.env.CODEINSTANCES_FUZZ_ROUNDS || "1";
const ROUNDS = Number(written);
if (!(ROUNDS > 0 && Number.isFinite(ROUNDS)))
  throw new Error(`CODEINSTANCES_FUZZ_ROUNDS isn't a positive number: ${written}`);

/** How many cases to try, of a test that tries `usual` in an ordinary run. */
export function fuzzCases(usual: number) {
  return Math.ceil(usual * ROUNDS);
}

/** For `fc.assert`. A longer run starts with the cases of a shorter one. */
export function fuzzSettings(seed: number, usual: number) {
  return { seed, numRuns: fuzzCases(usual) };
}

/** Any index: fast-check would favour the ends of the range. */
export const anyPlace = fc.noBias(fc.nat());

const EDGE_BYTES = [[0], [0x7f], [0x80], [0xff], [0xff, 0xff], [0xff, 0xff, 0xff, 0xff]];

/** The samples with a few bytes changed, added, removed or repeated. `words` mean something to the parser. */
export function mangled(samples: fc.Arbitrary<Uint8Array>, words: readonly string[] = []) {
  const known = [...EDGE_BYTES.map((bytes) => Buffer.from(bytes)), ...words.map((word) => Buffer.from(word, "latin1"))];
  const added = fc.oneof(fc.uint8Array({ maxLength: 3 }), fc.noBias(fc.constantFrom(...known)));
  const edit = fc.tuple(anyPlace, added, fc.constantFrom("over", "over", 0, 0, 1, 9, -9));
  return fc.tuple(samples, fc.array(edit, { maxLength: 3 })).map(([sample, edits]) =>
    edits.reduce((bytes, [place, piece, lost]) => {
      const at = place % (bytes.length + 1);
      const resume = Math.max(0, at + (lost === "over" ? piece.length : lost));
      return Buffer.concat([bytes.subarray(0, at), piece, bytes.subarray(resume)]);
    }, Buffer.from(sample)),
  );
}
