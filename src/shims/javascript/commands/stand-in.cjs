// See "Keeping commands" in docs/shim-protocol.md.
/** @import { Shim } from "../types.d.ts" */
/** @import { Command, Launch, Replacement } from "./types.d.ts" */
const { basename, resolve } = require("node:path");
const { reportStarted } = require("../children/report-started.cjs");
const { takeChosen } = require("./chosen-environment.cjs");
const { findCommands } = require("./find-commands.cjs");
const { findProgram } = require("./find-program.cjs");
const { reportOtherCommand } = require("./report-writes.cjs");

const MOST_COMMANDS_NAMED = 50;
/** The system limits the length of one argument, and the list of commands repeats the others. */
const MOST_NAMED_CHARACTERS = 200;

/** @type {WeakMap<object, Map<string, number>>} How often each command was started: by request or job, or else by run. */
const startedIn = new WeakMap();
/** The process's id isn't enough: each thread counts by itself, and an exec begins again. */
const STARTER = `${process.pid}-${process.uptime()}`;
/** How many kept commands this thread has started. */
let turn = 0;

/**
 * What to do in the place of a command. Undefined if it isn't kept.
 * @param {Pick<Shim, "settings" | "settingsPath" | "hasEnded" | "scoping">} shim
 * @param {Command} command
 * @param {(launch: Launch) => string} run Runs a process to its end, and gives what it printed.
 * @returns {Replacement | undefined}
 */
function replacementFor({ settings, settingsPath, hasEnded, scoping }, command, run) {
  const { tools, mode } = settings;
  const { program, args, inheritsInput, descriptors } = command;
  const env = takeChosen(command.env);
  if (!tools || tools.standIn.every((word, at) => word === args[at])) return undefined;
  const cwd = absolute(command.cwd);
  const kept = findCommands(new RegExp(tools.pattern), [program, ...args.slice(1)], env, cwd);
  if (!kept) {
    reportOtherCommand(settings);
    if (settings.started) reportStarted(settings, [program, args.slice(1)], env);
    return undefined;
  }
  // A process that outlives a replay still mustn't run the command, so only a recording lets go.
  if (mode === "record" && hasEnded()) return undefined;
  if ((env.CODEINSTANCES_SETTINGS ?? settingsPath) !== settingsPath) return undefined;

  const { path, fault: found } = findProgram(program, env.PATH ?? command.defaultPath, cwd);
  const given = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : [[`CODEINSTANCES_FOR_${name}`, String(value)]],
  );
  const owner = scoping?.scopes.current;
  scoping?.scopes.journal.flush();
  const facts = {
    scope: owner?.id,
    program,
    path,
    cwd,
    inheritsInput,
    descriptors: descriptors.length > 0 ? descriptors : undefined,
    ...kept,
    commands: kept.commands
      .slice(0, MOST_COMMANDS_NAMED)
      .map((words) => words.join("\0").slice(0, MOST_NAMED_CHARACTERS).split("\0")),
  };
  /** @type {(more: object) => Launch} */
  const launch = (more) => ({
    words: [...tools.standIn, JSON.stringify({ ...facts, ...more }), ...args],
    env: { ...Object.fromEntries(given), ...tools.env },
    cwd: found.endsWith(" cwd") ? "/" : cwd,
  });
  const asks = (mode !== "replay" && found !== "") || tools.failed.includes(basename(program));
  const fault = asks ? run(launch({ ask: found })).trim() : "";
  if (fault) return { fault };
  const key = JSON.stringify([program, args, cwd]);
  const counts = startedIn.get(owner?.scope ?? settings) ?? new Map();
  startedIn.set(owner?.scope ?? settings, counts);
  const nth = counts.get(key) ?? 0;
  counts.set(key, nth + 1);
  return { launch: launch({ nth, starter: STARTER, turn: ++turn }) };
}

/** @type {(cwd: string | undefined) => string} */
function absolute(cwd) {
  try {
    return resolve(cwd || ".");
  } catch {
    // The process's own folder has been removed.
    return "/";
  }
}

/**
 * Reads a `stdio` option, in any of the forms that the runtimes take or hand on.
 * @param {unknown} stdio
 * @returns {Pick<Command, "inheritsInput" | "descriptors">}
 */
function streamsOf(stdio) {
  const streams = Array.isArray(stdio) ? stdio : [stdio];
  const [input] = streams;
  const isLeftOut = (/** @type {unknown} */ stream) =>
    [undefined, null, "ignore"].includes(Object(stream).type ?? stream);
  return {
    inheritsInput: input === "inherit" || input === 0 || Object(input).fd === 0,
    descriptors: streams.flatMap((stream, number) => (number > 2 && !isLeftOut(stream) ? [number] : [])),
  };
}

module.exports = { replacementFor, streamsOf };
