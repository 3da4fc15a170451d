// With no descriptor left, a runtime drops incoming connections without a word. So we look whenever a socket takes one.

import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { errorCode } from "../error-code.ts";

const waiting = new Set<() => void>();

export function whenOutOfDescriptors(listener: () => void): () => void {
  waiting.add(listener);
  return (): void => void waiting.delete(listener);
}

export function checkDescriptors(): void {
  if (waiting.size === 0 || !isOutOfDescriptors()) return;
  const listeners = [...waiting];
  waiting.clear();
  for (const listener of listeners) listener();
}

export function isOutOfDescriptors(): boolean {
  try {
    closeSync(openSync(devNull, "r"));
    return false;
  } catch (error) {
    return errorCode(error) === "EMFILE" || errorCode(error) === "ENFILE";
  }
}
