import zlib from "node:zlib";

export function seeded(seed: number) {
  let state = seed;
  const below = (limit: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pick = (items) => items[below(items.length)];
  const text = (alphabet: string, length: number) => Array.from({ length }, () => pick([...alphabet])).join("");
  function cut(bytes: Buffer) {
    const [chunks, largest] = [[], pick([1, 3, 20, 500])];
    for (let start = 0; start < bytes.length; start += chunks.at(-1).length)
      chunks.push(bytes.subarray(start, start + 1 + below(largest)));
    return chunks;
  }
  return { below, pick, text, cut };
}

export const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** Ways in which a program writes a text. Each stands alone, since recorded programs get its source. */
export const ENCODINGS = {
  raw: (text) => text,
  json: (text) => JSON.stringify({ text }),
  nestedJson: (text) => JSON.stringify({ text: JSON.stringify({ text }) }),
  asciiJson: (text) =>
    JSON.stringify(text).replace(/[^ -~]|[<>&]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`),
  slashedJson: (text) => JSON.stringify(text).replaceAll("/", "\\/"),
  percent: (text) => encodeURIComponent(text),
  form: (text) => String(new URLSearchParams({ text })),
  base64: (text) => `<${Buffer.from(text).toString("base64")}>`,
  jwt: (text) => `eyJhbGciOiJub25lIn0.${Buffer.from(text).toString("base64url")}.`,
  base64InQuery: (text) => `?state=${encodeURIComponent(Buffer.from(text).toString("base64"))}&`,
};

export const COMPRESSIONS = {
  identity: [(bytes) => bytes, (bytes) => bytes],
  gzip: [zlib.gzipSync, zlib.gunzipSync],
  deflate: [zlib.deflateSync, zlib.inflateSync],
  br: [zlib.brotliCompressSync, zlib.brotliDecompressSync],
  zstd: [zlib.zstdCompressSync, zlib.zstdDecompressSync],
};
