// Bun and Deno don't count much of the memory behind a buffer or a TLS connection, so they collect it only once there are hundreds
// of megabytes. Node does count it.
import { createRequire } from "node:module";
import process from "node:process";

const MOST_UNCOUNTED_BYTES = 16 * 1024 * 1024;
/** In a process with a large heap, a collection is slow. They may take one part of the time in so many. */
const TIME_SHARE = 10;

let uncounted = 0;
let notBefore = 0;
let collect: (() => void) | undefined;

/** Says that about this much memory has been taken which will soon be garbage. */
export function noteGarbage(bytes: number): void {
  uncounted += bytes;
  if (uncounted < MOST_UNCOUNTED_BYTES || performance.now() < notBefore) return;
  const started = performance.now();
  collect ??= collector();
  collect();
  uncounted = 0;
  notBefore = started + (performance.now() - started) * TIME_SHARE;
}

function collector(): () => void {
  const load = createRequire(import.meta.url);
  // `Bun.gc` also hands the freed pages back to the system, and getting them again takes a quarter of a download's time.
  if (process.versions.bun) return load("bun:jsc").gcAndSweep;
  if (!process.versions.deno) return () => {};
  const { setFlagsFromString }: typeof import("node:v8") = load("node:v8");
  const { runInNewContext }: typeof import("node:vm") = load("node:vm");
  // The flag gives `gc` to contexts that are made while it is set.
  setFlagsFromString("--expose-gc");
  const gc: () => void = runInNewContext("gc");
  setFlagsFromString("--no-expose-gc");
  return gc;
}
