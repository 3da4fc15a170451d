import type { Source } from "./source.ts";

/** Waiting is counted in ticks, so that a stalled event loop doesn't use it up. */
const TICK_MS = 10;
/** More than a pipe of the largest size and the buffers behind it can hold of what the program itself wrote. */
const MOST_BYTES_AFTER_EXIT = 2 << 20;

/**
 * Hands on each piece of `source` until it ends or `pass` refuses one, then closes it. A process that the program left
 * behind may hold it open, so after `exited` the source gets `patienceMs` in all. Time spent in `pass` doesn't count.
 */
export async function passOutput(
  source: Source,
  exited: Promise<unknown>,
  patienceMs: number,
  pass: (bytes: Uint8Array) => Promise<boolean>,
): Promise<void> {
  let state: "reading" | "passing" | "done" = "reading";
  let ticker: ReturnType<typeof setInterval> | undefined;
  let waitedMs = 0;
  let bytesAfterExit = 0;
  exited.then(() => {
    if (state === "done") return;
    ticker = setInterval(() => {
      if (state === "reading") waitedMs += TICK_MS;
      if (waitedMs > patienceMs) source.close();
    }, TICK_MS);
  });
  while (bytesAfterExit < MOST_BYTES_AFTER_EXIT) {
    state = "reading";
    const bytes = await source.read();
    if (!bytes) break;
    if (ticker) bytesAfterExit += bytes.length;
    state = "passing";
    if (!(await pass(bytes))) break;
  }
  state = "done";
  clearInterval(ticker);
  source.close();
}
