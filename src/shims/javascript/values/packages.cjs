/** @import { SourceFile } from "./types.d.ts" */
const { readFileSync, realpathSync, statSync } = require("node:fs");
const { basename, dirname, join, relative } = require("node:path");
const { fileURLToPath } = require("node:url");
const { hash } = require("./hash.cjs");

const INSTALLED =
  /^.*[/\\]node_modules[/\\]|^.*[/\\]deno[/\\]npm[/\\][^/\\]+[/\\]|^.*[/\\]install[/\\]cache[/\\]|^https?:\/\//;
const PACKAGE_NAME = /^\/((?:@[^/\\]+[/\\])?[^/\\@]+)/;
const BUNDLE_BYTES = 512 * 1024;
/** These run other code. One that is missing here is taken for the program, which only keeps more of its values. */
const TOOLS =
  `npm pnpm yarn corepack turbo nx cross-env dotenv-cli nodemon pm2 tsx ts-node typescript vite vite-node next
  nuxt @nestjs/cli jest jest-cli jest-worker vitest tinypool mocha ava tap playwright @playwright/test c8 nyc`.split(
    /\s+/,
  );

/** @type {Map<string, { name: string, folder: string } | undefined>} By folder. */
const manifests = new Map();
/** @type {Map<string, SourceFile>} A test runner's process asks again in each test. */
const described = new Map();
/** @type {string | undefined} */
let started;

/**
 * @param {string} name A file's path or URL, as a stack gives it.
 * @returns {SourceFile}
 */
function describeFile(name) {
  const file = described.get(name) ?? readFacts(name);
  described.set(name, file);
  return file;
}

/**
 * @param {string} name
 * @returns {SourceFile}
 */
function readFacts(name) {
  const path = pathOf(name);
  const size = ifReadable(path, () => statSync(path).size) ?? 0;
  const isBundle = size > BUNDLE_BYTES;
  const content = isBundle ? String(size) : ifReadable(path, () => readFileSync(path, "latin1"));
  const common = { isBundle, text: content ? hash(content.replaceAll("\r\n", "\n")) : "" };
  if (INSTALLED.test(name)) {
    return { ...common, isInstalled: true, package: installedPackage(name), asLibrary: name.replace(INSTALLED, "/") };
  }
  const manifest = size > 0 ? manifestAround(dirname(path)) : undefined;
  const asLibrary = manifest ? `/${manifest.name}/${relative(manifest.folder, path)}` : `/${basename(path)}`;
  return { ...common, isInstalled: false, package: manifest?.name ?? "", asLibrary };
}

/** @returns {string} The installed package that the command starts, unless it only runs other code. */
function startedPackage() {
  const script = process.argv[1] ?? "";
  // The command is often a link in `.bin`.
  started ??= installedPackage(ifReadable(script, () => realpathSync(script)) ?? script);
  return TOOLS.includes(started) ? "" : started;
}

/** @type {(name: string) => string} */
const installedPackage = (name) =>
  INSTALLED.test(name) && !/^https?:/.test(name) ? (PACKAGE_NAME.exec(name.replace(INSTALLED, "/"))?.[1] ?? "") : "";

/**
 * @param {string} folder
 * @returns {{ name: string, folder: string } | undefined} That of the nearest package.json that has a name.
 */
function manifestAround(folder) {
  if (!manifests.has(folder)) {
    const path = join(folder, "package.json");
    const name = ifReadable(path, () => JSON.parse(readFileSync(path, "utf8")).name);
    if (typeof name === "string") manifests.set(folder, { name, folder });
    else manifests.set(folder, dirname(folder) === folder ? undefined : manifestAround(dirname(folder)));
  }
  return manifests.get(folder);
}

/**
 * @param {string} name
 * @returns {string}
 */
function pathOf(name) {
  try {
    return name.startsWith("file:") ? fileURLToPath(name) : name;
  } catch {
    return name;
  }
}

/**
 * @template T
 * @param {string} path
 * @param {() => T} read
 * @returns {T | undefined}
 */
function ifReadable(path, read) {
  try {
    // Deno would ask the user about a file that the program may not read.
    const mayRead =
      typeof Deno === "undefined" || Deno.permissions.querySync({ name: "read", path }).state === "granted";
    return mayRead ? read() : undefined;
  } catch {
    return undefined;
  }
}

module.exports = { describeFile, startedPackage };
