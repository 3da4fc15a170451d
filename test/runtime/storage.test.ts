import { afterAll, describe, expect, test } from "bun:test";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import zlib from "node:zlib";
import { files } from "../../src/runtime/files.ts";
import { prose } from "../format/instances.ts";
import { BUN, DENO, NODE } from "../support/runtimes.ts";

const root = files.temporaryFolder();
afterAll(() => root.remove());
const built = await Bun.build({ entrypoints: [join(import.meta.dir, "storage-probe.ts")], target: "node" });
const script = root.write("probe.mjs", await built.outputs[0].text());

const COMMANDS = {
  node: [NODE],
  bun: [BUN],
  deno: [DENO, "run", "-A"],
};
const NAMES = Object.keys(COMMANDS);

async function probe(runtime, ...args) {
  const [program, ...flags] = COMMANDS[runtime];
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  return JSON.parse((await promisify(execFile)(program, [...flags, script, ...args], { env, maxBuffer: 1e7 })).stdout);
}

const text = prose(1, 300_000);
const skippable = Buffer.from("502a4d1801000000ff", "hex");
const COMPRESSED = {
  "deflate-raw": zlib.deflateRawSync(text),
  deflate: zlib.deflateSync(text),
  gzip: zlib.gzipSync(text),
  br: zlib.brotliCompressSync(text, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } }),
  zstd: Buffer.concat([zlib.zstdCompressSync(text.slice(0, 3)), skippable, zlib.zstdCompressSync(text.slice(3))]),
};

describe.each(NAMES)("on %s", (runtime) => {
  test("a file is written that every runtime reads", async () => {
    const path = join(root.path, `${runtime}.instance`);
    const id = await probe(runtime, "write", path);
    for (const reader of NAMES) expect(await probe(reader, "read", path)).toEqual([id, true]);
  });

  test.skipIf(!fs.existsSync("/dev/full"))("a full disk is named", async () => {
    expect(await probe(runtime, "write", "/dev/full")).toBe("can't write /dev/full: no space left on the device");
  });

  test.each(Object.keys(COMPRESSED))("%s is decoded, limited, and refused when cut", async (compression) => {
    const seen = await probe(runtime, "decompress", root.write(compression, COMPRESSED[compression]), compression);
    expect([seen.whole === text, text.startsWith(seen.kept), seen.kept.length > 100_000]).toEqual([true, true, true]);
    expect([...seen.refusals, seen.limited]).toEqual(["refused", "refused", "refused", "refused", "limit"]);
  });
});

test("processes that race for one output lose no file", async () => {
  const folder = join(root.path, "race");
  const startAt = String(Date.now() + 1000);
  const written = await Promise.all(
    NAMES.map((runtime) => probe(runtime, "race", join(folder, "run.instance"), startAt)),
  );
  const found = fs.readdirSync(folder).map((name) => fs.readFileSync(join(folder, name), "utf8"));
  expect(found.sort()).toEqual(written.flat().sort());
});
