import { afterAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { hunksOf } from "../../src/inspect/files/hunks.ts";
import { shownFiles } from "../../src/inspect/files/shown-files.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { noise, read, seededRandom, write } from "../format/instances.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { describeWith, toolchain } from "../support/toolchains.ts";
import { type Changes, changedRun, versionOf } from "./changed-runs.ts";

afterAll(cleanUp);

const numbered = (count: number) => Array.from({ length: count }, (_, at) => `line ${at}\n`);
const link = (content: string) => ({ content, mode: "120000" }) as const;
const executable = (content: string | Uint8Array) => ({ content, mode: "100755" }) as const;
const latin1 = (text: string) => Buffer.from(text, "latin1");

const AWKWARD_NAMES = [
  "a b",
  "ends ",
  " begins",
  'a"b',
  "a\\b",
  "a\nb",
  "a\tb",
  "a\rb",
  "é 日本😀",
  "-dash",
  "x b/x",
  "\x1b[0m",
];
const EVERY_KIND: Changes = {
  edited: [numbered(40).join(""), numbered(40).with(0, "first\n").with(8, "").with(39, "last\n").join("")],
  "deep/new": [null, "new\n"],
  deleted: ["old\n", null],
  "new-empty": [null, ""],
  "deleted-empty": ["", null],
  emptied: ["text\n", ""],
  filled: ["", "text\n"],
  "mode-only": ["same\n", executable("same\n")],
  "mode-and-text": [executable("one\n"), "two\n"],
  "new-executable": [null, executable("#!/bin/sh\n")],
  "new-link": [null, link("edited")],
  "deleted-link": [link("edited"), null],
  "moved-link": [link("one"), link("two")],
  "file-to-link": ["target", link("target")],
  "link-to-file": [link("edited"), "text\n"],
  "file-to-folder": ["text\n", null],
  "file-to-folder/inner": [null, "text\n"],
  "folder-to-file": [null, "text\n"],
  "folder-to-file/inner": ["text\n", null],
  crlf: ["a\r\nb\r\nc\r\n", "a\r\nB\r\nc\r\n"],
  "crlf-to-lf": ["a\r\nb\r\n", "a\nb\n"],
  "lone-cr": ["a\rb\n", "a\rc\n"],
  "gains-newline": ["a\nb", "a\nb\n"],
  "loses-newline": ["a\nb\n", "a\nb"],
  "never-a-newline": ["a\nb", "A\nb"],
  "like-a-patch": ["-- a/x\n@@ -1 +1 @@\n", "++ b/x\n\\ No newline at end of file\ndiff --git a/x b/x\n"],
  "latin-1": [latin1("caf\xe9\n\x85\xff\n"), latin1("th\xe9\n\x85\xff\n")],
  "byte-order-mark": ["\ufeffa\n", "\ufeffb\u2028c\n"],
  "late-nul": [`${"x\n".repeat(5000)}\0\n`, `${"x\n".repeat(5000)}\0\0\n`],
  binary: [noise(1, 5000), noise(2, 70_001)],
  "new-binary": [null, Uint8Array.of(0)],
  "deleted-binary": [noise(3, 3000), null],
  "binary-emptied": [noise(4, 3000), ""],
  "binary-mode": [noise(5, 3000), executable(noise(5, 3000))],
  "alike-once-redacted": ["KEY=placeholder\n", "KEY=placeholder\n"],
  ...Object.fromEntries(
    AWKWARD_NAMES.flatMap((name) => [
      [`text/${name}`, ["one\n", "two\n"]],
      [`empty/${name}`, [null, ""]],
      [`mode/${name}`, ["", executable("")]],
      [`bytes/${name}`, [null, Uint8Array.of(0, 1)]],
    ]),
  ),
};

function sideOf(changes: Changes, side: 0 | 1) {
  return Object.fromEntries(
    Object.entries(changes).flatMap(([name, { [side]: version }]) => {
      if (version === null) return [];
      const { mode, bytes } = versionOf(version);
      return [[name, { mode, content: Buffer.from(bytes).toString("latin1") }]];
    }),
  );
}

function filesIn(folder: string, below = "") {
  return fs.readdirSync(join(folder, below)).reduce((found, entry) => {
    const name = below + entry;
    const [path, stat] = [join(folder, name), fs.lstatSync(join(folder, name))];
    if (stat.isDirectory()) return Object.assign(found, name !== ".git" && filesIn(folder, `${name}/`));
    const mode = stat.isSymbolicLink() ? "120000" : stat.mode & 0o100 ? "100755" : "100644";
    const content = stat.isSymbolicLink() ? fs.readlinkSync(path) : fs.readFileSync(path, "latin1");
    return Object.assign(found, { [name]: { mode, content } });
  }, {});
}

/** Has git apply the patch to the files as they were, and then take it back. */
async function expectGitToApply(changes: Changes, { hash = "sha1", form = "exact" } = {}) {
  const folder = temporaryFolder();
  const git = (args: string[], input?: Uint8Array) => {
    const env = { HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
    const { status, stderr } = spawnSync(toolchain("git"), args, { cwd: folder, input, env });
    expect(status, String(stderr)).toBe(0);
  };
  git(["init", `--object-format=${hash}`]);
  for (const [name, { mode, content }] of Object.entries(sideOf(changes, 0))) {
    const path = join(folder, name);
    fs.mkdirSync(dirname(path), { recursive: true });
    if (mode === "120000") fs.symlinkSync(content, path);
    else fs.writeFileSync(path, latin1(content), { mode: mode === "100755" ? 0o755 : 0o644 });
  }
  const run = await read(await write(changedRun(changes, { hash })));
  const patch = Buffer.concat(await Array.fromAsync(shownFiles(run, "run", codecs).patch(form)));
  git(["apply"], form === "utf8" ? Buffer.from(patch.toString()) : patch);
  expect(filesIn(folder)).toEqual(sideOf(changes, 1));
  git(["apply", "--reverse"], patch);
  expect(filesIn(folder)).toEqual(sideOf(changes, 0));
}

describeWith("git")("git applies and takes back the patch", () => {
  test("of every kind of change", () => expectGitToApply(EVERY_KIND));
  test("that has been a string", () => expectGitToApply(EVERY_KIND, { form: "utf8" }));
  test("in a repository with SHA-256 ids", () => expectGitToApply({ binary: EVERY_KIND.binary }, { hash: "sha256" }));

  test("of random edits", () => {
    const random = seededRandom(1);
    const line = () => ["a\n", "b\n", "c\n", "\n", "d\r\n", `${random(1000)}\n`][random(6)];
    const changes = Array.from({ length: 400 }, (_, at) => {
      const before = Array.from({ length: random(60) }, line);
      const after = before.flatMap((kept) => [[], [line()], [kept, line()]][random(25)] ?? [kept]);
      return [`${at}`, [before.join("") + ["", "end"][random(2)], after.join("") + ["", "end"][random(2)]]];
    });
    return expectGitToApply(Object.fromEntries(changes));
  });

  test("of files too unlike, or too large, to search for the shortest diff", () => {
    const lines = numbered(30_000);
    return expectGitToApply({
      reversed: [lines.join(""), lines.toReversed().join("")],
      large: ["x\n".repeat(4_200_000), `${"x\n".repeat(4_200_000)}y\n`],
    });
  });
});

test("a hunk has three lines of context, and near changes share one", () => {
  const lines = numbered(30);
  const hunks = hunksOf(lines.join(""), lines.with(4, "x\n").with(11, "y\n").with(19, "").join(""));
  expect([...hunks.lines()].filter((line) => line.startsWith("@"))).toEqual(["@@ -2,14 +2,14 @@", "@@ -17,7 +17,6 @@"]);
  expect(hunks).toMatchObject({ added: 2, removed: 3 });
});

test("thousands of rewritten lines in a long file still give the shortest diff", () => {
  const lines = numbered(100_000);
  const rewritten = lines.map((line, at) => (at % 10 === 0 ? `new ${line}` : line));
  expect(hunksOf(lines.join(""), rewritten.join(""))).toMatchObject({ added: 10_000, removed: 10_000 });
});
