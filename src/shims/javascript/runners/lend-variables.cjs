const { existsSync } = require("node:fs");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { callSites } = require("../call-sites.cjs");
const { missingVariables } = require("./recorder.cjs");

/** Asking the recorder takes a process's start, so it is only done for a name that may be a secret's. */
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|DSN|UR[IL]/i;

/**
 * An SDK's client that is built at import wants its key before any test begins. So while a test file loads, a secret
 * variable that its recordings had, and that isn't set, reads as its placeholder. The test file itself sees none, or
 * `skipIf(!process.env.KEY)` would let an unmarked test go to the real service.
 * @param {() => string | undefined} loadingFile The test file, unless a test is running.
 * @returns {() => void} Ends the loan.
 */
function lendVariables(loadingFile) {
  const real = process.env;
  /** @type {Map<string, Record<string, string>>} By test file. */
  const placeholders = new Map();
  let isLending = true;
  /** @type {() => Record<string, string>} */
  const lent = () => {
    const file = isLending ? loadingFile() : undefined;
    if (!file || /^\s*record\s*$/i.test(real.CODEINSTANCES_MODE ?? "")) return {};
    const reader = callSites(8)
      .map((site) => site.getFileName() ?? "")
      .find((name) => !name.startsWith(dirname(__dirname)) && /[/\\]/.test(name));
    if (!reader || /^(?:node:|internal)/.test(reader)) return {};
    if (reader === file || reader === pathToFileURL(file).href) return {};
    if (!placeholders.has(file)) placeholders.set(file, existsSync(`${file}.instances`) ? missingVariables(file) : {});
    return placeholders.get(file) ?? {};
  };
  /** @type {(name: string | symbol) => string | undefined} */
  const placeholderOf = (name) =>
    typeof name === "string" && !(name in real) && SECRET_NAME.test(name) ? lent()[name] : undefined;
  const lending = new Proxy(real, {
    get: (_, name) => Reflect.get(real, name) ?? placeholderOf(name),
    has: (_, name) => name in real || placeholderOf(name) !== undefined,
    set: (_, name, value) => Reflect.set(real, name, value),
  });
  process.env = lending;
  return () => {
    isLending = false;
    if (process.env === lending) process.env = real;
  };
}

module.exports = { lendVariables };
