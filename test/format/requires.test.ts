import { afterAll, describe, expect, test } from "bun:test";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { diff, fork, openInstance, replay, startReplayProxy, verify } from "../../mod.ts";
import { encodeFrame } from "../../src/format/frame.ts";
import { HEADER } from "../../src/format/header.ts";
import { SEAL_SIZE } from "../../src/format/seal.ts";
import { summaryFrame } from "../../src/format/summary-frame.ts";
import { concatBytes } from "../../src/model/bytes.ts";
import { cleanUp } from "../support/cleanup.ts";
import { describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWithBuild } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { read, START } from "./instances.ts";
import { refusal, sealed } from "./sample-file.ts";

const VERSION_1 = join(import.meta.dirname, "version-1");
/** With a summary, `ls` reads only the two ends of a file. */
const SUMMARY = summaryFrame({ calls: 0, duration: 1, turns: 0, inputTokens: 0, outputTokens: 0, oddities: {} });
const fileOf = (...frames) => sealed(concatBytes([HEADER, ...[...frames, SUMMARY].map(encodeFrame)]));
const LATER = fileOf({ ...START, requires: ["telepathy", "time-travel"] });
const LACKS = 'requires the features "telepathy", "time-travel", which this release lacks: upgrade codeinstances';

afterAll(cleanUp);

describe("a file that requires unknown features", () => {
  test("is refused by their names, finished or not", async () => {
    for (const bytes of [LATER, LATER.subarray(0, -SEAL_SIZE)]) {
      expect(await refusal(bytes)).toMatchObject({ code: "version", message: `run.instance ${LACKS}` });
    }
  });

  test("isn't called damaged for values that only those features allow", async () => {
    const start = { ...START, requires: ["telepathy"], terminals: ["mind"] };
    const { code, message } = await refusal(fileOf(start, { kind: "request", time: 0, call: 7 }));
    expect([code, message]).toEqual(["version", expect.stringContaining('requires the feature "telepathy", which')]);
  });

  test("is damaged by a change to any byte", async () => {
    for (const [at, byte] of LATER.entries()) {
      expect([at, (await refusal(LATER.with(at, byte ^ 1))).code]).toEqual([at, "damaged"]);
    }
  });

  test("gets one short line, whatever the names", async () => {
    const requires = Array.from({ length: 1000 }, (_, index) => `${index}\n${"x".repeat(500)}`);
    expect((await refusal(fileOf({ ...START, requires }))).message).toMatch(/^.{1,700} and 992 more, which.*$/);
  });

  test("is refused by every function of the library", async () => {
    const workspace = new Workspace(RUNTIMES[0]);
    const file = workspace.write(FILE, LATER);
    const attempts = [
      () => openInstance(file),
      () => verify(file),
      () => diff(file, file),
      () => replay(file),
      () => startReplayProxy(file),
      () => fork(file, { at: 1, output: workspace.path("fork.instance") }),
    ];
    for (const attempt of attempts) {
      await expect(attempt()).rejects.toMatchObject({ code: "version", message: `${file} ${LACKS}` });
    }
  });
});

test.each([["telepathy"], [[1]], [null]])("a file whose requires is %j is damaged", async (requires) => {
  expect((await refusal(fileOf({ ...START, requires }))).message).toEndWith("has an invalid requires");
});

test("a version 1 file is damaged by a change to its version", async () => {
  const bytes = await Bun.file(join(VERSION_1, "imported.instance")).bytes();
  for (const version of [0, 2, 3]) expect((await refusal(bytes.with(15, version))).code).toBe("damaged");
});

describeRuntimes("required features", (runtime) => {
  test("every command refuses a file with unknown ones, and writes nothing", async () => {
    const workspace = new Workspace(runtime);
    workspace.write(FILE, LATER);
    succeeded(await workspace.run(["keygen", "key"]));
    const commands = [
      ...["show", "replay", "ls", "verify", "test", "group", "report"].map((name) => [name, FILE]),
      ["grep", "x", FILE],
      ["diff", FILE, FILE],
      ["sign", "--key", "key", FILE],
      ["view", FILE, "-o", "out"],
      ["redact", FILE, "-o", "out"],
      ["export", FILE, "--format", "har", "-o", "out"],
      ["fork", FILE, "--at", "1", "-o", "out"],
      ["shrink", "--pass", FILE, FILE, "-o", "out"],
    ];
    for (const command of commands) {
      const { code, stdout, stderr } = await workspace.run(command);
      expect([command, code > 0, stdout + stderr]).toEqual([command, true, expect.stringContaining(LACKS)]);
    }
    expect([existsSync(workspace.path("out")), workspace.read().equals(LATER)]).toEqual([false, true]);
  });

  test("redact refuses a file with parts that it would have to leave out", async () => {
    const workspace = new Workspace(runtime);
    workspace.write(FILE, fileOf({ ...START, label: "x" }, { kind: "note", time: 1 }));
    succeeded(await workspace.run(["show", FILE]));
    const { code, stderr } = await workspace.run(["redact", FILE, "-o", "out"]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('it holds "start.label", "note", which this release')]);
    expect(existsSync(workspace.path("out"))).toBe(false);
  });

  test("a version 1 file keeps its version and id when signed, and its redacted copy is version 2", async () => {
    const workspace = new Workspace(runtime);
    cpSync(join(VERSION_1, "imported.instance"), workspace.path(FILE));
    const before = workspace.read();
    succeeded(await workspace.run(["keygen", "key"]));
    succeeded(await workspace.run(["sign", "--key", "key", FILE]));
    expect(workspace.read().subarray(0, before.length)).toEqual(before);
    const { id, signatures } = await read(workspace.read());
    expect([id, signatures.length]).toEqual([(await read(before)).id, 1]);
    succeeded(await workspace.run(["redact", FILE, "-o", "copy"]));
    expect(workspace.read("copy").readUInt16BE(14)).toBe(2);
  });
});

testWithBuild("known features are passed on by redact, fork, shrink, export and import", async () => {
  const plain = new Workspace(RUNTIMES[0]);
  const source = (path) => JSON.stringify(import.meta.resolve(`../../${path}`));
  const laterCli = `import { FEATURES } from ${source("src/protocols/features.ts")};
FEATURES.add("telepathy").add("time-travel");
await import(${source("cli.ts")});`;
  const command = [process.execPath, plain.write("later-cli.ts", laterCli)];
  const later = new Workspace({ ...RUNTIMES[0], command }, plain.folder);

  let answer = "0";
  const api = await startUpstream({
    routes: { "*": (request) => request.send(`HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n${answer}`) },
  });
  const agent = [NODE, plain.write("agent.mjs", `process.exit(await (await fetch("${api.origin}")).json());`)];
  for (const [file, feature] of Object.entries({ good: "telepathy", bad: "time-travel" })) {
    await plain.record(agent, { file });
    const { events } = await read(plain.read(file));
    const frames = events.map((event) => ("bytes" in event ? { ...event, bytes: event.bytes.read() } : event));
    plain.write(file, fileOf({ ...frames[0], requires: [feature] }, ...frames.slice(1)));
    answer = "1";
  }
  await api.stop();

  succeeded(await later.run(["redact", "good", "-o", "redacted"]));
  succeeded(await later.run(["fork", "good", "--at", "2", "-o", "forked"]));
  succeeded(await later.run(["export", "good", "-o", "good.har"]));
  succeeded(await later.run(["import", "good.har", "-o", "imported"]));
  succeeded(await later.run(["shrink", "--pass", "good", "bad", "-o", "shrunk"]));
  for (const file of ["redacted", "forked", "imported"]) {
    expect([file, (await later.show(file)).requires]).toEqual([file, ["telepathy"]]);
  }
  expect((await later.show("shrunk")).requires).toEqual(["time-travel", "telepathy"]);

  const { code, stderr } = await plain.run(["import", "good.har", "-o", "out"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('good.har requires the feature "telepathy", which')]);
});
