const { existsSync, readFileSync, statSync } = require("node:fs");
const { dirname, resolve } = require("node:path");

/** A larger file is more likely a program with a script at its head, such as an installer. */
const MOST_BYTES = 256 * 1024;

/**
 * The text of a shell's script. Undefined for any other file, and where there is none.
 * @param {string} path
 * @returns {string | undefined}
 */
function readScript(path) {
  try {
    const found = statSync(path);
    const text = found.isFile() && found.size <= MOST_BYTES ? readFileSync(path, "utf8") : "\0";
    const isOfOtherLanguage = text.startsWith("#!") && !/^#![^\n]*[/ ][abdkmz]*sh\b/.test(text);
    return text.includes("\0") || isOfOtherLanguage ? undefined : text;
  } catch {
    return undefined;
  }
}

/**
 * A makefile's variables and recipes as a shell's script, whichever targets they belong to.
 * @param {string} path
 * @param {Map<string, string>} given The variables from the command line, which override the file's.
 * @returns {string | undefined}
 */
function readMakefile(path, given) {
  /** @type {(name: string) => string} Its text may set variables, and as a makefile of its own it is compared. */
  const included = (name) => `\tmake -f ${name}\n${readScript(resolve(dirname(path), name)) ?? ""}\n`;
  const lines = readScript(path)
    ?.replace(/(?<![^\n])[-s]?include ([^\n#]*)/g, (_, names) =>
      (names.match(/[^ \t\r]+/g) ?? []).map(included).join(""),
    )
    .replaceAll("\\\n", " ")
    .replace(/\$[({](\w+)[)}]/g, (_, name) => given.get(name) ?? `\${${name}}`)
    .replace(/\$\(shell\s/g, "$(")
    .replaceAll("$$", "$")
    .split("\n");
  /** @type {(line: string) => string} */
  const asShell = (line) => {
    if (line.startsWith("\t")) return line.replace(/^[\t @+-]+/, "");
    const [, name, operator, value = ""] = /^(?:export |override )?(\w+) *([:?+!]*)= *(.*)/s.exec(line) ?? [];
    if (name) return operator === "!" ? value : `${name}="${value.replaceAll('"', "'")}"`;
    return /^[^#;]*:[^#;]*;[\t @+-]*(.*)/s.exec(line)?.[1] ?? "";
  };
  return lines && ["MAKE=make", ...lines.map(asShell)].join("\n");
}

/**
 * The first file of this name in the folders of `searchPath`, as a list of one or none.
 * @type {(name: string, searchPath: string, cwd: string) => string[]}
 */
function scriptOnPath(name, searchPath, cwd) {
  const folders = searchPath ? searchPath.split(":") : [];
  const path = folders.map((folder) => resolve(cwd, folder, name)).find(existsSync);
  return path ? [path] : [];
}

module.exports = { readMakefile, readScript, scriptOnPath };
