/** @import { Shim } from "../types.d.ts" */
/** @import { Scopes } from "./types.d.ts" */
const { formatWithOptions } = require("node:util");
const { bytesOf } = require("./bytes-of.cjs");
const { hook } = require("../hook.cjs");

/** @typedef {(stream: "stdout" | "stderr", piece: unknown, encoding?: unknown) => void} Keep */

const PLAIN_METHODS = ["log", "info", "debug", "warn", "error"];
const OTHER_METHODS = ["assert", "dir", "group", "groupCollapsed", "groupEnd", "table", "trace"];

/**
 * Copies what is printed inside a scope to the journal.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function keepOutput(shim, scopes) {
  const { runtime } = shim;
  /** @type {Keep} */
  const keep = (stream, piece, encoding) => {
    const { scope } = scopes.current;
    if (!scope) return;
    scopes.journal.addBytes(scope.id, stream, bytesOf(piece, encoding));
    scopes.journal.flush();
  };
  // One way to print may be built on another.
  let isPrinting = false;
  /** @type {(owner: object, name: string, copy: (args: unknown[]) => void) => void} */
  const watch = (owner, name, copy) =>
    hook(owner, name, (call, args) => {
      if (isPrinting || !scopes.current.scope) return call();
      isPrinting = true;
      try {
        const result = call();
        copy(args);
        return result;
      } finally {
        isPrinting = false;
      }
    });

  for (const stream of /** @type {const} */ (["stdout", "stderr"])) {
    watch(process[stream], "write", ([piece, encoding]) => keep(stream, piece, encoding));
    if (runtime !== "deno") continue;
    for (const name of ["write", "writeSync"]) watch(Reflect.get(Deno, stream), name, ([piece]) => keep(stream, piece));
  }
  // This is how pino prints.
  hook(require("node:fs"), "writeSync", (call, [descriptor, piece, offset]) => {
    const written = call();
    if (isPrinting || (descriptor !== 1 && descriptor !== 2)) return written;
    const start = typeof piece !== "string" && typeof offset === "number" ? offset : 0;
    keep(descriptor === 1 ? "stdout" : "stderr", bytesOf(piece).subarray(start, start + Number(written)));
    return written;
  });
  // A logger may write the lines of several jobs at once in these ways, so they can't be given to one of them.
  let hasWarned = false;
  /** @type {(owner: object, isStdout: (target: unknown) => boolean) => void} */
  const warnOfWrites = (owner, isStdout) =>
    hook(owner, "write", (call, [target]) => {
      if (!hasWarned && !isPrinting && isStdout(target) && scopes.current.scope?.kind === "job") {
        hasWarned = true;
        shim.warn("keep or compare all of a job's stdout", "some is written with fs.write or Bun.write");
      }
      return call();
    });
  warnOfWrites(require("node:fs"), (target) => target === 1);
  if (runtime === "bun") warnOfWrites(Bun, (target) => target === 1 || target === Reflect.get(Bun, "stdout"));
  if (runtime === "node") return;

  // Bun's and Deno's consoles write natively, so the text is made a second time.
  const copy = runtime === "bun" ? bunConsole(keep) : denoConsole(keep);
  for (const name of [...PLAIN_METHODS, ...OTHER_METHODS]) {
    watch(console, name, (args) => {
      const given = runtime === "bun" && PLAIN_METHODS.includes(name) ? [asBunPrints(args)] : args;
      Reflect.apply(Reflect.get(copy, name), copy, given);
    });
  }
  watch(console, "write", (pieces) => void pieces.map((piece) => keep("stdout", piece)));
}

/**
 * @param {Keep} keep
 * @returns {object}
 */
function bunConsole(keep) {
  /** @type {(stream: "stdout" | "stderr") => NodeJS.WritableStream} */
  const into = (stream) => Object({ write: (/** @type {string} */ text) => keep(stream, text) });
  const { Console } = require("node:console");
  return new Console({ stdout: into("stdout"), stderr: into("stderr"), ignoreErrors: false, colorMode: false });
}

/**
 * @param {unknown[]} args
 * @returns {string} An error is given as its stack, without the lines of source that Bun shows above it.
 */
function asBunPrints(args) {
  if (typeof args[0] === "string" && args[0].includes("%")) return formatWithOptions({}, ...args);
  const inspect = Reflect.get(Bun, "inspect");
  /** @type {(value: unknown) => unknown} */
  const shown = (value) =>
    typeof value === "string" ? value : (value instanceof Error && value.stack) || inspect(value, { depth: 2 });
  return args.map(shown).join(" ");
}

/**
 * @param {Keep} keep
 * @returns {object}
 */
function denoConsole(keep) {
  const { Console } = Reflect.get(Deno, Reflect.get(Deno, "internal"));
  return new Console((/** @type {string} */ text, /** @type {number} */ level) =>
    keep(level > 1 ? "stderr" : "stdout", text),
  );
}

module.exports = { keepOutput };
