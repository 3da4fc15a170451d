// Finds the commands that starting one program amounts to, such as `git push` in `env A=1 sh -c "cd x && git push"`.
// Where the words could be read in two ways, both are given: a command that is kept needlessly does less harm than one
// that runs for real in a replay. It has a twin in the Python shim, commands/find_commands.py.
/** @import { Variables } from "../types.d.ts" */
/** @import { Found } from "./types.d.ts" */
const { resolve } = require("node:path");
const launchers = require("../../launchers.json");
const { readMakefile, readScript, scriptOnPath } = require("./read-script.cjs");
const { ShellLine } = require("./shell-line.cjs");

const [SHELLS, WRAPPERS, WITH_OPERAND, MAKES, LOOKUPS, RUNNERS, RUNNER_WORDS] = [
  launchers.shells,
  launchers.wrappers,
  launchers.wrappersWithOperand,
  launchers.makes,
  launchers.lookups,
  launchers.runners,
  launchers.runnerWords,
].map((names) => ` ${names} `);
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const FIND_ACTION = /^-(?:exec|ok)(?:dir)?$/;
/** Past this many commands the search gives up, and the whole is kept. */
const MOST_COMMANDS = 20_000;

/** @type {(names: string | undefined, name: string) => boolean} */
const isAmong = (names = "", name = "") => !name.includes(" ") && names.includes(` ${name} `);

/** @type {(path: string) => string} */
const basename = (path) => path.slice(path.lastIndexOf("/") + 1);

class Search {
  /** @type {string[][]} */
  commands = [];
  /** @type {string[]} The shell's lines, as they were written. */
  lines = [];
  /** @type {{ name: string, kind: "script" | "makefile" | "program" }[]} The files that are run. A `program` is found by PATH. */
  files = [];
  /** @type {string[]} Where `cd` goes. */
  folders = [];
  /** @type {Map<string, string>} The variables among the arguments of `make`. */
  makeVariables = new Map();
  /** A shell takes commands from an input that the line doesn't hold. */
  readsInput = false;
  #variables;

  /** @param {Variables} variables */
  constructor(variables) {
    this.#variables = variables;
  }

  /** @type {(words: string[], isScript?: boolean) => void} */
  visit(words, isScript = words[0]?.includes("/")) {
    if (words.length === 0) return;
    if (this.commands.push(words) > MOST_COMMANDS) throw new RangeError("too many commands");
    const [name, rest] = [basename(words[0] ?? ""), words.slice(1)];
    if (!isAmong(SHELLS, name)) this.files.push({ name: words[0] ?? "", kind: isScript ? "script" : "program" });
    if (isAmong(SHELLS, name)) this.#visitShell(rest);
    else if (isAmong(MAKES, name)) this.#visitMake(rest);
    else if (name === "cd") this.folders.push(rest.at(-1) ?? "");
    else if (name === "." || name === "source") this.visit(rest, true);
    else if (isAmong(LOOKUPS, name) || (name === "command" && /^-v$/i.test(rest[0] ?? "")))
      for (const word of rest) this.commands.push([word]);
    else if (name === "eval") this.#visitLine(rest.join(" "));
    else if (isAmong(WRAPPERS, name)) this.#visitWrapped(rest, 0);
    else if (isAmong(WITH_OPERAND, name)) this.#visitWrapped(rest, 1);
    else if (isAmong(RUNNERS, name)) {
      const at = rest.findIndex((word) => isAmong(RUNNER_WORDS, word));
      if (at >= 0) this.#visitWrapped(rest.slice(at + 1), 0);
    } else if (name === "find") {
      for (const [at, word] of rest.entries()) if (FIND_ACTION.test(word)) this.visit(rest.slice(at + 1));
    }
  }

  /** @type {(words: string[], operands: number) => void} A word after an option may be its value, or the command. */
  #visitWrapped(words, operands) {
    let left = operands;
    for (const [at, word] of words.entries()) {
      const line = /^(?:-S|--(?:split-string|command)=)(.+)/s.exec(word)?.[1];
      if (line) this.#visitLine(line);
      if (word.startsWith("-") || /^\w+=/.test(word)) continue;
      if (/[ \t\n;&|]/.test(word)) this.#visitLine(word);
      this.visit(words.slice(at));
      if (!/^-(?!-$)[^=]*$/.test(words[at - 1] ?? "") && left-- === 0) return;
    }
  }

  /** @type {(words: string[]) => void} */
  #visitMake(words) {
    const split = words.flatMap(
      (word) => /^(-[Cf]|--(?:directory|file|makefile)(?==))=?(.+)/s.exec(word)?.slice(1) ?? word,
    );
    /** @type {(options: string[]) => string[]} */
    const valuesOf = (options) => split.filter((_, at) => options.includes(split[at - 1] ?? ""));
    const named = valuesOf(["-f", "--file", "--makefile"]);
    this.folders.push(...valuesOf(["-C", "--directory"]));
    for (const word of words) {
      const [, name, value = ""] = /^(\w+)=(.*)/s.exec(word) ?? [];
      if (name) this.makeVariables.set(name, value);
    }
    for (const name of named.length > 0 ? named : MAKEFILES) this.files.push({ name, kind: "makefile" });
  }

  /** @type {(words: string[]) => void} */
  #visitShell(words) {
    const at = words.findIndex(
      (word, index) => !/^[-+]/.test(word) && !/^(?:[-+]\w*[oO]|--rcfile|--init-file)$/.test(words[index - 1] ?? ""),
    );
    const [line, ...positional] = at < 0 ? [] : words.slice(at);
    if (line === undefined || !words.slice(0, at).some((word) => /^(?:-[A-Za-z]*c[A-Za-z]*|--command)$/.test(word))) {
      if (line !== undefined && !words.slice(0, at).includes("-s")) this.visit(words.slice(at), true);
      else this.readsInput ||= !words.includes("--version") && !words.includes("--help");
      return;
    }
    // As in `xargs -I{} sh -c {}`.
    this.readsInput ||= line.startsWith("{}");
    this.#visitLine(line, Object.fromEntries(positional.entries()));
    if (/\$\{?[@*]/.test(line)) for (const from of [0, 1]) this.visit(positional.slice(from));
  }

  /** @type {(text: string) => void} A script has too many words to take each for a command. */
  visitScript(text) {
    for (const { words } of new ShellLine(text, this.#variables).commands) this.visit(words);
  }

  /** @type {(line: string, positional?: Variables) => void} */
  #visitLine(line, positional) {
    this.lines.push(line.trim());
    const { commands, inputs } = new ShellLine(line, { ...this.#variables, ...positional });
    const all = commands.flatMap(({ words }) => words);
    const [readInput, fileCount] = [this.readsInput, this.files.length];
    const runsFile = () => this.files.slice(fileCount).some(({ kind }) => kind !== "program");
    for (const { words } of commands) {
      this.visit(words);
      // A name that is only computed when the line runs may be any word of the line.
      if (basename(words[0] ?? "").includes("$"))
        for (const name of new Set(all)) this.commands.push([name, ...words.slice(1)]);
      if (this.commands.length > MOST_COMMANDS) throw new RangeError("too many commands");
    }
    // What the line prints may be a script that it writes to a file and then runs.
    const written = Array.from(line.matchAll(/> *["']?([^ \t\n"';&|]+)/g), ([, path = ""]) => basename(path));
    if (this.files.slice(fileCount).some(({ name, kind }) => kind === "script" && written.includes(basename(name))))
      for (const [name, ...rest] of commands.map(({ words }) => words))
        if (name === "echo" || name === "printf")
          for (const text of [rest.join(" "), ...rest]) this.visitScript(text.replaceAll("\\n", "\n"));
    // A here-document may be a shell's input, or be written to a script that the line then runs.
    if (inputs.length === 0 || (this.readsInput === readInput && !runsFile())) return;
    this.readsInput = readInput;
    for (const script of inputs) this.visitScript(script);
  }
}

/**
 * Undefined if `words` would run no command that matches.
 * @param {RegExp} pattern
 * @param {string[]} words
 * @param {Variables} variables
 * @param {string} cwd
 * @returns {Found | undefined}
 */
function findCommands(pattern, words, variables, cwd) {
  const search = new Search(variables);
  /** @type {(command: string[]) => boolean} */
  const matches = ([name = "", ...rest]) =>
    [name, basename(name)].some((first) => pattern.test(first) || pattern.test([first, ...rest].join(" ")));
  const sorted = () => [...new Set([...search.commands.filter(matches), ...search.commands])];
  /** @type {string[]} */
  const scripts = [];
  const programs = new Set();
  try {
    search.visit(words);
    if (search.commands.some(matches) || search.lines.some((line) => pattern.test(line))) return { commands: sorted() };
    if (search.readsInput) return { commands: sorted(), because: "input" };
    // A script adds the files that it runs to this list.
    for (const { name, kind } of search.files) {
      if (kind === "program" && programs.has(name)) continue;
      if (kind === "program") programs.add(name);
      const paths =
        kind === "program"
          ? scriptOnPath(name, variables.PATH ?? "", cwd)
          : ["", ...search.folders].map((folder) => resolve(cwd, folder, name));
      for (const path of new Set(paths)) {
        if (scripts.includes(path)) continue;
        const text = kind === "makefile" ? readMakefile(path, search.makeVariables) : readScript(path);
        if (text === undefined) continue;
        scripts.push(path);
        search.visitScript(text);
      }
    }
  } catch (error) {
    if (error instanceof RangeError) return { commands: [words] };
    throw error;
  }
  return scripts.length > 0 && search.commands.some(matches)
    ? { commands: sorted(), because: "script", scripts }
    : undefined;
}

module.exports = { findCommands };
