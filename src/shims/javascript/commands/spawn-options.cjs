// For the options that `child_process` has made of a call's arguments, on Node and Deno.
/** @import { Shim } from "../types.d.ts" */
/** @import { Launch, SpawnOptions } from "./types.d.ts" */
const { spawnSync } = require("node:child_process");
const { constants } = require("node:os");
const { fromEnvPairs, toEnvPairs } = require("../children/env-pairs.cjs");
const { replacementFor, streamsOf } = require("./stand-in.cjs");

/** Where libuv looks when the environment has no PATH. */
const DEFAULT_PATH = "/usr/local/bin:/bin:/usr/bin";

/**
 * The options that start the stand-in, or the error to fail with. Neither, if the command isn't kept.
 * @param {Shim} shim
 * @param {SpawnOptions} asked
 * @returns {{ options?: SpawnOptions, fault?: string }}
 */
function standInOptions(shim, asked) {
  const { file: program, args = [program], cwd, envPairs, stdio } = asked;
  const env = envPairs ? fromEnvPairs(envPairs) : process.env;
  const defaultPath = shim.runtime === "deno" ? (process.env.PATH ?? "") : DEFAULT_PATH;
  const { launch, fault } =
    replacementFor(shim, { program, args, cwd, env, defaultPath, ...streamsOf(stdio) }, run) ?? {};
  if (!launch) return { fault };
  const pairs = toEnvPairs(launch.env);
  const [file = ""] = launch.words;
  return { options: { ...asked, file, args: launch.words, cwd: launch.cwd, env: launch.env, envPairs: pairs } };
}

/** @type {(launch: Launch) => string} */
function run({ words: [file = "", ...args], env, cwd }) {
  return spawnSync(file, args, { env, cwd, encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).stdout ?? "";
}

/**
 * @param {string} fault
 * @returns {number} As libuv has it.
 */
function errnoOf(fault) {
  return -(Reflect.get(constants.errno, fault.split(" ")[0] ?? "") ?? constants.errno.ENOENT);
}

module.exports = { errnoOf, standInOptions };
