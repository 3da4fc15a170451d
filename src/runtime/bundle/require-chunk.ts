import { createRequire } from "node:module";

/** Gives the exports of one of the bundle's chunks. The loader is a chunk too, since `require` gets Node's modules sooner than `import`. */
export function requireChunk(name: string): unknown {
  const { loadChunk }: typeof import("./load-chunks.ts") = createRequire(import.meta.url)("./chunks/load-chunks.cjs");
  return loadChunk(name);
}
