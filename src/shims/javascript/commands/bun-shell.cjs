// Bun's `$` is a shell of its own, which starts programs in native code. So the name of each command that may be kept
// gets a small script put before it. The shell does its expansions, pipes and redirections, and the script then starts
// the command through `Bun.spawnSync`, where the shim sees it.
/** @import { Shim } from "../types.d.ts" */
const { fstatSync } = require("node:fs");
const { isOptions } = require("../rewrite-arguments.cjs");

/** These change the shell itself. */
const NEVER_KEPT = new Set(["cd", "exit", "export", "[["]);

/**
 * @param {Shim} shim
 * @returns {void}
 */
function keepShellCommands(shim) {
  /** @type {(shell: object) => ProxyHandler<object>} */
  const running = (shell) => ({
    apply(_, receiver, args) {
      if (!shim.settings.tools) return Reflect.apply(Object(shell), receiver, args);
      const [strings, ...values] = args;
      const { raw } = Object(strings);
      require("./report-writes.cjs").reportOtherCommand(shim.settings);
      return Reflect.apply(Object(shell), receiver, (Array.isArray(raw) && withScript(shim, raw, values)) || args);
    },
  });
  const { $ } = Bun;
  const Shell = new Proxy(Object($.Shell), {
    construct(native, args) {
      const shell = Reflect.construct(native, args);
      return new Proxy(shell, running(shell));
    },
  });
  // `$.Shell` is read-only, so a proxy can give another only if it stands on some other function.
  const value = new Proxy(() => {}, {
    ...running($),
    get: (_, member) => (member === "Shell" ? Shell : Reflect.get($, member)),
    set: (_, member, given) => Reflect.set($, member, given),
    has: (_, member) => member in $,
    defineProperty: (_, member, descriptor) => Reflect.defineProperty($, member, descriptor),
    getPrototypeOf: () => Reflect.getPrototypeOf($),
  });
  Object.defineProperty(Bun, "$", { value, writable: true });
}

/**
 * The arguments of the changed template, or nothing if no command in it may be kept.
 * @param {Shim} shim
 * @param {string[]} raw
 * @param {unknown[]} values
 * @returns {unknown[] | undefined}
 */
function withScript({ settings, settingsPath }, raw, values) {
  const { findCommands } = require("./find-commands.cjs");
  const { ShellLine } = require("./shell-line.cjs");
  /** @type {({ text: string } | { text: string, value: unknown })[]} */
  const parts = raw.flatMap((text, index) => {
    if (index >= values.length) return [{ text }];
    const value = values[index];
    return [
      { text },
      isOptions(value) && typeof value.raw === "string" ? { text: value.raw } : { text: quoted(value), value },
    ];
  });
  const pattern = new RegExp(settings.tools?.pattern ?? "");
  // `.env()` and `.cwd()` may still change the variables and the folder. The script sees those, and decides.
  const places = new ShellLine(parts.map(({ text }) => text).join(""), {}).commands
    .filter(({ words: [name = ""] }) => !NEVER_KEPT.has(name))
    .filter(
      ({ words }) =>
        (mayHideCommand(words) && !isBuiltIn(words)) || findCommands(pattern, words, { PATH: process.env.PATH }, "/"),
    )
    .map(({ at }) => at)
    .sort((one, other) => one - other);
  if (places.length === 0) return undefined;

  const { dev, ino } = fstatSync(0);
  const script = [process.execPath, "--no-env-file", "--config=/dev/null", `${__dirname}/bun-shell-script.cjs`];
  const inserted = [...script, settingsPath, `${dev}:${ino}`];
  /** @type {[string[], unknown[]]} */
  const [strings, given] = [[""], []];
  /** @type {(value: unknown, text: string) => void} */
  const add = (value, text) => {
    given.push(value);
    strings.push(text);
  };
  let offset = 0;
  for (const part of parts) {
    let from = 0;
    for (const at of places.filter((place) => place >= offset && place < offset + part.text.length)) {
      // A program that Bun has compiled is also Bun itself, when it is told so.
      strings.push(`${strings.pop()}${"value" in part ? "" : part.text.slice(from, at - offset)}BUN_BE_BUN=1 `);
      add(inserted, " ");
      from = at - offset;
    }
    if ("value" in part) add(part.value, "");
    else strings.push(strings.pop() + part.text.slice(from));
    offset += part.text.length;
  }
  return [Object.assign([...strings], { raw: strings }), ...given];
}

/** @type {(words: string[]) => boolean} Behind a variable, or in a shell's script or a makefile. */
function mayHideCommand(words) {
  return words.some((word) => /\$|(?:^|[/.])(?:[abdkmz]*sh|g?make)$/.test(word)) || /^[^/]+\//.test(words[0] ?? "");
}

/** @type {(words: string[]) => boolean} The shell has these of its own, and the system's may behave differently. */
function isBuiltIn([name = ""]) {
  return /^(?:basename|cat|cp|dirname|echo|false|ls|mkdir|mv|pwd|rm|seq|touch|true|which|yes)$/.test(name);
}

/** @type {(value: unknown) => string} How an interpolated value would be written in the line. */
function quoted(value) {
  if (Array.isArray(value)) return value.map(quoted).join(" ");
  // A buffer or a response is something to redirect to, and no word.
  const isWord = !isOptions(value) || value instanceof URL;
  return isWord
    ? String(value).replace(/[^\w./-]/g, (character) => (character === "\n" ? "\\ " : `\\${character}`)) || "''"
    : "_";
}

module.exports = { keepShellCommands };
