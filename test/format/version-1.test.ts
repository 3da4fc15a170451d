// The files in version-1/ were written by the first release. They are never changed or made again: if a test here
// fails, the change would break instances that users have.

import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bytesSource, readInstance } from "../../src/format/reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { contentsOf, copyOf, framesIn } from "./fixtures.ts";

const FOLDER = join(import.meta.dirname, "version-1");
const CONTENTS = {
  traffic: ["f161ee56b9b6b784", 12, "6d575e8637bd435c"],
  "timed-out": ["eb65a2a686d4b3e1", 2, "0cc2494580146096"],
  fork: ["3e7cc5daf23b6905", 2, "a872f38275f81c16"],
  imported: ["4c9a129849d74dff", 1, "321266d53a7038cd"],
  unfinished: [undefined, 2, "0f6a61c3ae091ca9"],
};
const NAMES = Object.keys(CONTENTS);

const framesOf = (name) => framesIn(join(FOLDER, `${name}.instance`));

test("they hold every kind of frame, and every form of block", () => {
  const frames = NAMES.flatMap((name) => [...framesOf(name)]);
  expect([...new Set(frames.map(({ kind }) => kind))].sort().join(" ")).toBe(
    "data end exit failure lookup message origin request response seal signal signature start stdio summary unrecorded values",
  );
  const forms = frames.flatMap(({ bytes }) => (!bytes ? [] : bytes.copies ? Object.keys(bytes) : ["bin"]));
  expect([...new Set(forms)].sort()).toEqual(["bin", "copies", "deflated", "direct", "literal", "size"]);
});

test.each(NAMES)("%s.instance opens whole", async (name) => {
  expect(await contentsOf(join(FOLDER, `${name}.instance`))).toEqual(CONTENTS[name]);
});

test("a connection that failed is read as a call of its own protocol", async () => {
  const written = NAMES.flatMap((name) => [...framesOf(name)]).filter(({ method }) => method === "CONNECT");
  const read = [];
  for (const name of NAMES) {
    const { calls } = await readInstance(bytesSource(readFileSync(join(FOLDER, `${name}.instance`))), codecs, name);
    read.push(...calls.map(({ request }) => request).filter(({ kind }) => kind === "open"));
  }
  expect(written).not.toBeEmpty();
  expect(read).toMatchObject(written.map(({ url, call }) => ({ protocol: "connection", endpoint: url, call })));
});

describeRuntimes("instances of format version 1", (runtime) => {
  const copied = () => copyOf(FOLDER, runtime);

  test("are verified and listed", async () => {
    const workspace = copied();
    const { runs } = JSON.parse((await workspace.run(["verify", ".", "--trust", "allowed_signers", "--json"])).stdout);
    expect(runs.map(({ status }) => status)).toEqual(["untrusted", "untrusted", "untrusted", "intact", "unfinished"]);
    const listed = JSON.parse(succeeded(await workspace.run(["ls", "--json"])).stdout).runs;
    expect(listed.map(({ ending }) => ending)).toEqual(["exit 0", "timed out", "exit 0", "unfinished", "traffic only"]);
    expect(listed[0]).toMatchObject({ calls: 12, turns: 4, input_tokens: 4000 });
  });

  testWith(
    "unshare",
    "python3",
    "curl",
  )("replay, with their clock and random values", async () => {
    const workspace = copied();
    const python = [toolchain("python3"), "agent.py"];
    const commands = {
      traffic: [],
      "timed-out": [...python, "--hang"],
      fork: python,
      unfinished: python,
      imported: ["curl", "-sSf", "https://api.example.test/step/0"],
    };
    for (const [name, command] of Object.entries(commands)) {
      const report = await workspace.report(command, { file: `${name}.instance`, wrap: withoutNetwork });
      expect({ name, divergences: report.divergences, code: report.code }).toEqual({ name, divergences: [], code: 0 });
    }
  });
});
