import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createFileLog } from "../../src/modes/file-log.ts";
import { findSecrets } from "../../src/modes/run-secrets.ts";
import { runtime } from "../../src/runtime/runtime.ts";

export const DAY_MS = 86_400_000;

/** Writes a run that only prints `output`, and gives its path and id. */
export async function makeRun(
  folder: string,
  name: string,
  {
    startedAt = Date.now(),
    labels = undefined,
    scope = undefined,
    code = 0,
    output = [new TextEncoder().encode(name)],
    isFinished = true,
  } = {},
) {
  mkdirSync(folder, { recursive: true });
  const path = join(folder, `${name}.instance`);
  const { redactor } = findSecrets(runtime, {}, { redact: [], keepSecrets: true });
  const log = await createFileLog(runtime, { path, redactor, onWarning() {}, onLoss() {} });
  const program = { command: ["echo", name], directory: "/", env: {}, terminals: [] };
  log.append({ kind: "start", time: 0, tool: "test", startedAt, labels, scope, ...program });
  for (const bytes of output) log.append({ kind: "stdio", time: 1, stream: "stdout", bytes });
  if (isFinished) log.append({ kind: "exit", time: 2, code, signal: null, timedOut: false });
  else log.leaveUnfinished();
  return { path, id: isFinished ? log.seal() : undefined };
}

/** Bytes that don't compress, a megabyte at a time. */
export function* noise(megabytes: number) {
  for (let made = 0; made < megabytes; made++) yield new Uint8Array(randomBytes(1024 * 1024));
}
