import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const pending: (() => unknown)[] = [];

export function cleanUpLater(action: () => unknown) {
  pending.push(action);
}

/** `describeRuntimes` runs this after its tests. Any other suite passes it to `afterAll`. */
export async function cleanUp() {
  for (const action of pending.splice(0).reverse()) await action();
}

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "codeinstances-test-")));
  cleanUpLater(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
