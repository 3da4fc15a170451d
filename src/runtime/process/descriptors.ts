// With no descriptor left, a runtime drops incoming connections without a word. So we look whenever a socket takes one.
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { errorCode } from "./error-code.ts";

const waiting = new Set<() => void>();

export function whenOutOfDescriptors(listener: () => void): () => void {
  waiting.add(listener);
  return (): void => void waiting.delete(listener);
}

export function checkDescriptors(): void {
  if (waiting.size === 0) return;
  try {
    closeSync(openSync(devNull, "r"));
  } catch (error) {
    if (errorCode(error) !== "EMFILE" && errorCode(error) !== "ENFILE") return;
    for (const listener of waiting) listener();
    waiting.clear();
  }
}
