import { afterAll, expect, test } from "bun:test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { lock } from "../../src/runtime/disk/lock.ts";
import { cleanUp, cleanUpLater, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

const MODULE = JSON.stringify(join(import.meta.dirname, "../../src/runtime/disk/lock.ts"));

function startProcess(source: string) {
  const child = spawn(process.execPath, ["-e", `import { lock } from ${MODULE}; ${source}`]);
  cleanUpLater(() => child.kill("SIGKILL"));
  return child;
}

const isTaken = (path: string) =>
  lock(path, AbortSignal.abort()).then(
    (held) => held.release() ?? false,
    () => true,
  );

test("only one process at a time holds a lock", async () => {
  const inside = JSON.stringify(join(temporaryFolder(), "inside"));
  const rivals = Array.from({ length: 4 }, () =>
    startProcess(`
      import fs from "node:fs";
      for (let round = 0; round < 10; round++) {
        const held = await lock(${inside});
        fs.mkdirSync(${inside});
        await Bun.sleep(2);
        fs.rmdirSync(${inside});
        held.release();
      }`),
  );
  expect(await Promise.all(rivals.map(async (child) => (await once(child, "exit"))[0]))).toEqual([0, 0, 0, 0]);
});

test("a late tidying of the last holder's claim leaves the next holder's alone", async () => {
  const path = temporaryFolder();
  const first = await lock(path, undefined);
  first.release();
  const second = await lock(path, undefined);
  first.release();
  expect(await isTaken(path)).toBe(true);
  second.release();
  expect(await isTaken(path)).toBe(false);
  expect(existsSync(dirname(second.path))).toBe(false);
});

test("a killed holder's lock is free", async () => {
  const path = temporaryFolder();
  const holder = startProcess(`await lock(${JSON.stringify(path)}); console.log("held"); await Bun.sleep(60_000);`);
  await once(holder.stdout, "data");
  expect(await isTaken(path)).toBe(true);
  holder.kill("SIGKILL");
  await once(holder, "exit");
  expect(await isTaken(path)).toBe(false);
});
