import { createRequire } from "node:module";

/** From the bundle's entry. That imports no other of Node's modules, since `require` gets them sooner. */
export function requireChunk(name: string): unknown {
  const { loadChunk }: typeof import("./load-chunks.ts") = createRequire(import.meta.url)("./chunks/load-chunks.cjs");
  return loadChunk(name);
}
