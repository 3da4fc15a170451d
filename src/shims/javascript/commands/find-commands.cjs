// Finds the commands that starting one program amounts to, such as `git push` in `env A=1 sh -c "cd x && git push"`.
// Where the words could be read in two ways, both are given: a command that is kept needlessly does less harm than one
// that runs for real in a replay. It has a twin in the Python shim, commands/find_commands.py.
/** @import { Variables } from "../types.d.ts" */
const launchers = require("../../launchers.json");
const { ShellLine } = require("./shell-line.cjs");

const [SHELLS, WRAPPERS, WITH_OPERAND, RUNNERS, RUNNER_WORDS] = [
  launchers.shells,
  launchers.wrappers,
  launchers.wrappersWithOperand,
  launchers.runners,
  launchers.runnerWords,
].map((names) => ` ${names} `);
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
  #variables;
  #readsScript = false;

  /** @param {Variables} variables */
  constructor(variables) {
    this.#variables = variables;
  }

  /** @type {(words: string[]) => void} */
  visit(words) {
    if (words.length === 0) return;
    if (this.commands.push(words) > MOST_COMMANDS) throw new RangeError("too many commands");
    const [name, rest] = [basename(words[0] ?? ""), words.slice(1)];
    if (isAmong(SHELLS, name)) this.#visitShell(rest);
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
  #visitShell(words) {
    const at = words.findIndex(
      (word, index) => !/^[-+]/.test(word) && !/^(?:[-+]\w*[oO]|--rcfile|--init-file)$/.test(words[index - 1] ?? ""),
    );
    const [line, ...positional] = at < 0 ? [] : words.slice(at);
    if (line === undefined || !words.slice(0, at).some((word) => /^(?:-[A-Za-z]*c[A-Za-z]*|--command)$/.test(word))) {
      this.#readsScript ||= line === undefined || words.includes("-s");
      if (line !== undefined) this.visit(words.slice(at));
      return;
    }
    this.#visitLine(line, Object.fromEntries(positional.entries()));
    if (/\$\{?[@*]/.test(line)) for (const from of [0, 1]) this.visit(positional.slice(from));
  }

  /** @type {(line: string, positional?: Variables) => void} */
  #visitLine(line, positional) {
    this.lines.push(line.trim());
    const { commands, inputs } = new ShellLine(line, { ...this.#variables, ...positional });
    const all = commands.flatMap(({ words }) => words);
    for (const { words } of commands) {
      this.visit(words);
      // A name that is only computed when the line runs may be any word of the line.
      if (basename(words[0] ?? "").includes("$"))
        for (const name of new Set(all)) this.visit([name, ...words.slice(1)]);
    }
    if (!this.#readsScript) return;
    // A shell in this line reads its script from its input, which the line itself may supply.
    this.#readsScript = false;
    for (const script of inputs) this.#visitLine(script);
    for (const { words } of commands)
      if (/^(?:echo|printf)$/.test(words[0] ?? "")) this.#visitWrapped(words.slice(1), 1);
  }
}

/**
 * The commands that `words` would run, with those that match first. Undefined if none matches.
 * @param {RegExp} pattern
 * @param {string[]} words
 * @param {Variables} variables
 * @returns {string[][] | undefined}
 */
function matchingCommands(pattern, words, variables) {
  const search = new Search(variables);
  try {
    search.visit(words);
  } catch (error) {
    if (error instanceof RangeError) return [words];
    throw error;
  }
  /** @type {(command: string[]) => boolean} */
  const matches = ([name = "", ...rest]) =>
    [name, basename(name)].some((first) => pattern.test(first) || pattern.test([first, ...rest].join(" ")));
  const matching = search.commands.filter(matches);
  if (matching.length === 0 && !search.lines.some((line) => pattern.test(line))) return undefined;
  return [...new Set([...matching, ...search.commands])];
}

module.exports = { matchingCommands };
