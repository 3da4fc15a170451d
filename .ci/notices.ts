import { readdirSync, readFileSync } from "node:fs";

const INTRODUCTION = "CodeInstances is under the MIT license. Its bundle also holds code of the packages below.";
const GATE = `The gate is statically linked with a C library: musl (MIT, https://musl.libc.org) if zig compiled it, and
otherwise that of the machine that built it.`;
const LEGAL_FILE = /^(?:licen[cs]e|copying|notice|copyrightnotice)(?:$|[.-])/i;

/** The license of each package that one of these bundled files belongs to. */
export function thirdPartyNotices(bundledFiles: readonly string[], more: readonly string[] = []): string {
  const folders = bundledFiles.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  return `${[INTRODUCTION, ...notices, GATE, ...more].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

/** Bun's npm packages have no license file, so this says where its notices are. */
export function bunNotice(): string {
  const source = `https://github.com/oven-sh/bun/tree/bun-v${Bun.version}`;
  return `The executable holds Bun ${Bun.version} (MIT), with the names of two environment variables changed.

Bun is statically linked with JavaScriptCore and other parts of WebKit (LGPL-2.0), with TinyCC (LGPL-2.1), and with
libraries under permissive licenses, among them BoringSSL, ICU, zlib-ng, Brotli, Zstandard, c-ares and mimalloc.
LICENSE.md in Bun's source lists them all, and says how to link Bun with a changed JavaScriptCore:

  ${source}
  https://github.com/oven-sh/WebKit

To run CodeInstances on such a Bun, give that Bun the file dist/cli.js of the npm package.`;
}

function legalFilesIn(folder: string): string[] {
  return readdirSync(folder).filter((file) => LEGAL_FILE.test(file));
}

/** A few of the AWS SDK's packages lack the license file that the others of their repository have. */
function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const holder = legalFilesIn(folder).length > 0 ? folder : folder.replace(/(?<=@aws-sdk\/).+/, "client-s3");
  const files = legalFilesIn(holder);
  if (files.length === 0) throw new Error(`${name} is bundled, but ${folder} has no license file`);
  const texts = files.sort().map((file) => readFileSync(`${holder}/${file}`, "utf8").replaceAll("\r\n", "\n").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
