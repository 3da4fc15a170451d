import { decodeUtf8 } from "../model/bytes.ts";
import { messageOf } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import { fileNameOf } from "../model/paths.ts";

const INTERPRETERS: readonly (readonly [language: string, name: RegExp, hint: string])[] = [
  ["python", /^(?:python|pypy)[\d.]*(?:\.exe)?$|\.py$/i, "it needs Python 3.9 or later, and -I, -E and -S skip it"],
  [
    "javascript",
    /^(?:node|nodejs|bun|deno|tsx)(?:\.exe)?$|\.[cm]?[jt]s$/i,
    "was NODE_OPTIONS or a permission withheld?",
  ],
];

/** What the shims of a finished run reported, and whether the program's own shim was there at all. */
export function shimWarnings(files: Files, folder: string, command: readonly string[]): string[] {
  try {
    return readWarnings(files, folder, command);
  } catch (error) {
    // The run is over, and must still be sealed.
    return [`the shims' reports are lost: ${messageOf(error)}`];
  }
}

function readWarnings(files: Files, folder: string, [program = ""]: readonly string[]): string[] {
  const checkIns = files.list(`${folder}/shims`);
  const lines = checkIns.flatMap((name) => decodeUtf8(files.read(`${folder}/shims/${name}`)).split("\n"));
  const warnings = [...new Set(lines)].filter((line) => line.trim() !== "").map((line) => `shim: ${line}`);
  for (const [language, name, hint] of INTERPRETERS) {
    if (!name.test(fileNameOf(program)) || checkIns.some((found) => found.startsWith(`${language}-`))) continue;
    warnings.push(
      `the ${language} shim never checked in, so calls that ignore proxy variables were not caught (${hint})`,
    );
  }
  return warnings;
}
