const realRandom = Math.random;

/** @returns {string} 128 bits from the real generator. */
function drawSeed() {
  return [0, 1, 2, 3].map(() => Math.floor(realRandom() * 2 ** 32).toString(36)).join(".");
}

/**
 * The SFC32 generator. Recordings hold only seeds, so its output must never change.
 * @param {string} seed
 * @returns {() => number} Like `Math.random`.
 */
function seededRandom(seed) {
  let [a = 0, b = 0, c = 0, counter = 0] = seed.split(".").map((word) => Number.parseInt(word, 36) | 0);
  /** @type {() => number} */
  const next = () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return result;
  };
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

module.exports = { drawSeed, seededRandom };
