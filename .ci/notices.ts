import { readdirSync, readFileSync } from "node:fs";

const INTRODUCTION = "CodeInstances is under the MIT license. Its bundle also holds code of the packages below.";
const LEGAL_FILE = /^(?:licen[cs]e|copying|notice|copyrightnotice)(?:$|[.-])/i;

/** The license of each package that one of these bundled files belongs to. */
export function thirdPartyNotices(bundledFiles: readonly string[]): string {
  const folders = bundledFiles.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
  const notices = new Set([...new Set(folders)].map(noticeOf).sort());
  return `${[INTRODUCTION, ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function noticeOf(folder: string): string {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const files = readdirSync(folder).filter((file) => LEGAL_FILE.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but ${folder} has no license file`);
  const texts = files.sort().map((file) => readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r\n", "\n").trim());
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}
