// Makes a temporary folder in every way, and prints what it got. Usage: temporary-names.mjs [leave]
import fs, { mkdtemp, mkdtempSync } from "node:fs";
import promises, { mkdtemp as promised } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const prefix = join(tmpdir(), "job-é-");
const paths = [
  mkdtempSync(prefix),
  fs.mkdtempSync(prefix, "buffer").toString(),
  Buffer.from(fs.mkdtempSync(prefix, { encoding: "hex" }), "hex").toString(),
  createRequire(import.meta.url)("node:fs").mkdtempSync(prefix),
  await new Promise((resolve) => mkdtemp(prefix, (_, path) => resolve(path))),
  await promisify(fs.mkdtemp)(prefix, "utf8"),
  await promised(prefix),
  await fs.promises.mkdtemp(prefix),
  ...(await Promise.all(Array.from({ length: 8 }, () => promises.mkdtemp(prefix)))),
];
if (globalThis.Deno) {
  const options = { prefix: "job-", suffix: ".txt" };
  paths.push(await Deno.makeTempDir(), Deno.makeTempDirSync(options));
  paths.push(await Deno.makeTempFile(options), Deno.makeTempFileSync());
}
const disposables = [fs.mkdtempDisposableSync?.(prefix), await promises.mkdtempDisposable?.(prefix)].filter(Boolean);
for (const folder of disposables) await folder.remove();

const missing = join(tmpdir(), "missing", "job-");
const errors = [
  await promised(missing).catch(({ code }) => code),
  await new Promise((resolve) => mkdtemp(missing, ({ code }) => resolve(code))),
];
const isPrivate = paths.every((path) => (fs.statSync(path).mode & 0o077) === 0);
const disposed = disposables.map(({ path }) => path);
console.log(JSON.stringify({ paths, disposed, errors, isPrivate }));
if (process.argv[2] !== "leave") for (const path of paths) fs.rmSync(path, { recursive: true });
