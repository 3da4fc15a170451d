import { afterAll, expect } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded } from "../support/workspace.ts";

afterAll(cleanUp);

const AGENT = `import json, random, time, uuid
from concurrent.futures import ThreadPoolExecutor
def read():
    return [time.time(), time.monotonic(), random.random(), uuid.uuid4().hex]
values = [ThreadPoolExecutor().submit(read).result()]
print(json.dumps(values))
`;

/** Plays the recorder's part of docs/shim-protocol.md, for one process. */
async function runShim(mode: string, source: string, recordedLog = "") {
  const folder = temporaryFolder();
  const path = (name: string) => join(folder, name);
  for (const name of ["shims", "claims", "recorded"]) mkdirSync(path(name));
  const [first] = recordedLog.split("\n");
  if (first) {
    writeFileSync(path("recorded/index.jsonl"), first);
    writeFileSync(path(`recorded/${JSON.parse(first).process}.jsonl`), recordedLog.replace(/^\{"note".*\n/gm, ""));
  }
  const env = { CODEINSTANCES_SETTINGS: path("settings.json"), PYTHONPATH: join(ROOT, "src/shims/python") };
  const now = Date.now();
  const values = { log: path("log"), recorded: path("recorded"), keepEntropy: false, startedAt: now, launchedAt: now };
  const proxy = { host: "127.0.0.1", port: 1, authorization: "" };
  const wiring = { proxy, proxied: false, certificate: "", set: env, prepend: {}, defaults: {} };
  const settings = { version: 1, mode, folder, ...wiring, values };
  writeFileSync(env.CODEINSTANCES_SETTINGS, JSON.stringify(settings));
  writeFileSync(values.log, "");
  writeFileSync(path("agent.py"), source);
  const finished = await new Running([toolchain("python3"), "-B", "agent.py"], { cwd: folder, env }).finished;
  return { values: said(succeeded(finished))[0], log: readFileSync(values.log, "utf8") };
}

testWith("python3")("a Python fork gives recorded values, then real ones, and replays by itself", async () => {
  const recorded = await runShim("record", AGENT);
  const edited = AGENT.replace("result()", "result(timeout=9)").replace("print", "values.append(read())\nprint");
  await Bun.sleep(200);
  const forkedAt = Date.now();
  const fork = await runShim("fork", edited, recorded.log);
  expect(fork.values[0]).toEqual(recorded.values[0]);
  expect(fork.values[1][0] * 1000).toBeWithin(forkedAt, Date.now());
  expect(await runShim("replay", edited, fork.log)).toEqual({ values: fork.values, log: "" });
});
