// Finds the simple commands in a line of the POSIX shell, without running any of it. It has a twin in the Python shim,
// commands/shell_line.py, and one table of cases tests both.
/** @import { Variables } from "../types.d.ts" */

/** @typedef {{ words: string[], at: number }} SimpleCommand `at` is where its name begins in the line. */

const EXPANSION = /\\[\s\S]|\$\(|\$\{\w+(?::?[-=][^}$`]*)?\}|\$\w+/.source;
const REDIRECTION = /\d*(?:<<<|<<-?|[<>][<>&|]?)|&>>?/.source;
const UNQUOTED = new RegExp(
  `\\$'(?:\\\\[\\s\\S]|[^\\\\'])*'|'[^']*'|${EXPANSION}|${REDIRECTION}|[^ \\t\\n"'\\\\$\`;&|()<>]+|[\\s\\S]`,
  "y",
);
const QUOTED = new RegExp(`${EXPANSION}|[^"\\\\$\`]+|[\\s\\S]`, "y");
const IS_REDIRECTION = new RegExp(`^(?:${REDIRECTION})$`);
const VARIABLE = /^\$\{?(\w+)(?::?[-=]([^}]*))?\}?$/;
const ASSIGNMENT = /^([A-Za-z_]\w*)\+?=(.*)$/s;
/** A command may follow these directly. */
const RESERVED = new Set("! { } if then elif else fi while until do done esac coproc".split(" "));

class ShellLine {
  /** @type {SimpleCommand[]} Without assignments and redirections. What can't be known stays as text with a `$`. */
  commands = [];
  /** @type {string[]} Its here-documents and here-strings. */
  inputs = [];
  #text;
  #variables;
  #at = 0;
  /** @type {string[]} The words that end the here-documents which begin on the next line. */
  #delimiters = [];

  /**
   * @param {string} text
   * @param {Variables} variables
   */
  constructor(text, variables) {
    this.#text = text;
    this.#variables = { ...variables };
    this.#readCommands("");
  }

  /** @type {(pattern: RegExp) => string} Empty at the end of the text. */
  #next(pattern) {
    pattern.lastIndex = this.#at;
    const piece = pattern.exec(this.#text)?.[0] ?? "";
    this.#at += piece.length;
    return piece;
  }

  /** @type {(closer: string) => void} */
  #readCommands(closer) {
    /** @type {SimpleCommand} */
    let command = { words: [], at: 0 };
    /** @type {string[]} More than one if a variable holds spaces. */
    let fields = [];
    let [began, redirection] = [0, ""];
    for (;;) {
      if (fields.length === 0) began = this.#at;
      const piece = this.#next(UNQUOTED);
      const endsCommand = piece === closer || /^[\n;&|()]?$/.test(piece);
      if (piece.startsWith("#") && fields.length === 0) this.#next(/[^\n]*/y);
      else if (piece === "\\\n") continue;
      else if (!endsCommand && !/^[ \t]$/.test(piece) && !IS_REDIRECTION.test(piece)) {
        const value = piece === '"' ? this.#readQuoted('"') : this.#valueOf(piece);
        const splits = VARIABLE.test(piece) && !ASSIGNMENT.test(fields[0] ?? "");
        const [first, ...more] = splits ? (value.match(/[^ \t\n]+/g) ?? []) : [value];
        if (first !== undefined) fields.push((fields.pop() ?? "") + first, ...more);
      } else {
        if (redirection && fields.length > 0) this.#redirect(redirection, fields.join(" "), began);
        else for (const field of fields) this.#addWord(command, field, began);
        if (fields.length > 0 || endsCommand) redirection = "";
        if (IS_REDIRECTION.test(piece)) redirection = piece;
        fields = [];
        if (!endsCommand) continue;
        if (command.words.length > 0) this.commands.push(command);
        command = { words: [], at: 0 };
        if (piece === "" || piece === closer) return;
        if (piece === "(") this.#readCommands(")");
        if (piece === "\n") this.#readDocuments();
      }
    }
  }

  /** @type {(command: SimpleCommand, word: string, at: number) => void} */
  #addWord(command, word, at) {
    const [name] = command.words;
    const [, variable, value] = ASSIGNMENT.exec(word) ?? [];
    if (variable && (name === undefined || name === "export")) this.#variables[variable] = value;
    else if (name !== undefined) command.words.push(word);
    else if (!RESERVED.has(word)) Object.assign(command, { words: [word], at });
  }

  /** @type {(operator: string, target: string, at: number) => void} */
  #redirect(operator, target, at) {
    if (operator.endsWith("<<<")) this.inputs.push(target);
    // The word is kept as it was written, because quotes in it turn off the document's expansions.
    else if (operator.includes("<<")) this.#delimiters.push(this.#text.slice(at, this.#at - 1));
  }

  /** @type {() => void} */
  #readDocuments() {
    for (const written of this.#delimiters.splice(0)) {
      const lines = this.#text.slice(this.#at).split("\n");
      const delimiter = written.replace(/["'\\]/g, "");
      const count = lines.findIndex((line) => line.replace(/^\t+/, "") === delimiter);
      // With no end, it was more likely a shift in arithmetic, and commands follow.
      if (count < 0) continue;
      const [whole, end] = [this.#text, this.#at + lines.slice(0, count + 1).join("\n").length];
      this.inputs.push(lines.slice(0, count).join("\n"));
      this.#text = whole.slice(0, end);
      if (delimiter === written) this.#readQuoted("");
      [this.#text, this.#at] = [whole, end];
    }
  }

  /** @type {(closer: string) => string} */
  #readQuoted(closer) {
    let value = "";
    for (let piece = this.#next(QUOTED); piece !== "" && piece !== closer; piece = this.#next(QUOTED)) {
      value += /^(?:[$`]|\\["\\$`\n])/.test(piece) ? this.#valueOf(piece) : piece;
    }
    return value;
  }

  /** @type {(piece: string) => string} */
  #valueOf(piece) {
    if (piece === "$(" || piece === "`") {
      this.#readCommands(piece === "`" ? "`" : ")");
      return "$()";
    }
    if (/^\$?'/.test(piece)) return piece.slice(piece.indexOf("'") + 1, -1);
    if (piece.startsWith("\\")) return piece === "\\\n" ? "" : piece.slice(1);
    const [, name, fallback] = VARIABLE.exec(piece) ?? [];
    if (name === undefined) return piece;
    const value = Object.hasOwn(this.#variables, name) ? this.#variables[name] : undefined;
    return (value || fallback) ?? value ?? piece;
  }
}

module.exports = { ShellLine };
