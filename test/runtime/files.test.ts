import { afterAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { files } from "../../src/runtime/files.ts";

const root = files.temporaryFolder();
afterAll(() => root.remove());
const folder = () => fs.mkdtempSync(join(root.path, "case-"));
const text = (path) => fs.readFileSync(path, "utf8");

function save(path, content) {
  const file = files.create(path);
  file.append(Buffer.from(content));
  file.close();
  return file.movedAside;
}

test("creates a private file and its folders, moving earlier ones aside", () => {
  const at = join(folder(), "runs/night");
  const moved = ["a", "b", "c"].map((content) => save(join(at, "run.instance"), content));
  expect(moved).toEqual([undefined, join(at, "run.1.instance"), join(at, "run.2.instance")]);
  expect(["run.1", "run.2", "run"].map((name) => text(join(at, `${name}.instance`)))).toEqual(["a", "b", "c"]);
  expect(fs.statSync(join(at, "run.instance")).mode & 0o777).toBe(0o600);
});

test("creates one of many files only with its first bytes, and never over another", () => {
  const at = folder();
  const path = join(at, "run.instance");
  const [first, rival, unused] = [1, 2, 3].map(() => files.createAtFirstWrite(path, () => false));
  unused.discard();
  expect(() => unused.append(Buffer.from("x"))).toThrow("it is closed");
  expect(fs.readdirSync(at)).toEqual([]);
  first.append(Buffer.from("a"));
  expect([fs.readdirSync(at), text(path), fs.statSync(path).mode & 0o777]).toEqual([["run.instance"], "a", 0o600]);
  rival.append(Buffer.from("r"));
  first.append(Buffer.from("b"));
  first.close();
  expect([text(path), text(first.movedTo), rival.movedAside]).toEqual(["r", "ab", first.movedTo]);
  rival.discard();
  expect([fs.readdirSync(at), text(path)]).toEqual([["run.instance"], "ab"]);
});

test("writes through a symbolic link, and moves its target aside", () => {
  const at = folder();
  fs.symlinkSync("real", join(at, "link"));
  save(join(at, "link"), "a");
  save(join(at, "link"), "b");
  expect([text(join(at, "real.1")), text(join(at, "real")), fs.readlinkSync(join(at, "link"))]).toEqual([
    "a",
    "b",
    "real",
  ]);
});

test("refuses a folder, and a path through a file", () => {
  const at = folder();
  expect(() => files.create(at)).toThrow(`can't create ${at}: it is a folder`);
  expect(() => files.create(`${at}/new/`)).toThrow("it names a folder");
  expect(() => files.create(join(root.write("plain", ""), "x"))).toThrow("part of the path is not a folder");
  expect(() => files.open(at)).toThrow(`can't read ${at}: it is a folder`);
  expect(() => files.open(join(at, "x"))).toThrow("no such file or folder");
  expect([at, join(root.path, "plain"), join(at, "x")].map(files.kindOf)).toEqual(["folder", "file", undefined]);
});

test("writes into a pipe without moving it, and doesn't wait to read one", () => {
  const pipe = join(folder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  expect(() => files.open(pipe)).toThrow("not a regular file");
  const reader = fs.openSync(pipe, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  expect([save(pipe, "a"), text(reader), fs.statSync(pipe).isFIFO()]).toEqual([undefined, "a", true]);
  fs.closeSync(reader);
});

test.skipIf(!fs.existsSync("/dev/full"))("names a full device", () => {
  const file = files.create("/dev/full");
  expect(() => file.append(Uint8Array.of(1))).toThrow("can't write /dev/full: no space left on the device");
  file.close();
  expect(file.movedAside).toBeUndefined();
});

test("reads ranges up to the end of a file, until it is closed", () => {
  const source = files.open(root.write("digits", "0123456789"));
  expect(
    [source.read(2, 3), source.read(8, 2 ** 40), source.read(20, 1)].map((bytes) => Buffer.from(bytes).toString()),
  ).toEqual(["234", "89", ""]);
  source.close();
  expect(() => source.read(0, 1)).toThrow("it is closed");
});
