const { existsSync } = require("node:fs");
const { dirname } = require("node:path");
const { pathToFileURL } = require("node:url");
const { callSites } = require("../call-sites.cjs");
const { askAndWait } = require("./recorder.cjs");

/** Asking the recorder takes a process's start, so it is only done for a name that may be a secret's. */
const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|DSN|UR[IL]/i;

/** @type {Map<string, boolean>} By test file. */
const recorded = new Map();

/**
 * An SDK's client that is built at import wants its key before any test begins. So while a test file loads, a secret
 * variable that its recordings had, and that isn't set, reads as its placeholder. The test file itself sees none, or
 * `skipIf(!process.env.KEY)` would let an unmarked test go to the real service.
 * @param {() => string | undefined} loadingFile The test file, unless a test is running.
 * @returns {void}
 */
function lendVariables(loadingFile) {
  const real = process.env;
  /** @type {Map<string, Record<string, string>>} By test file. */
  const placeholders = new Map();
  /** @type {() => string | undefined} */
  const replayedFile = () => {
    const file = loadingFile();
    return file && !/^\s*record\s*$/i.test(real.CODEINSTANCES_MODE ?? "") && hasInstances(file) ? file : undefined;
  };
  /** @type {() => Record<string, string>} */
  const lent = () => {
    const file = replayedFile();
    if (!file || !isReadByModuleOf(file)) return {};
    // Whatever goes wrong here will go wrong again as the first test begins, and is told then.
    if (!placeholders.has(file)) placeholders.set(file, askAndWait("variables", { paths: [file] }).env ?? {});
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
  // A Proxy can't be cloned, so a running test must get the real object.
  let current = real;
  Object.defineProperty(process, "env", {
    get: () => (current === real && replayedFile() ? lending : current),
    set(env) {
      current = env === lending ? real : env;
    },
  });
}

/** @type {(file: string) => boolean} */
function hasInstances(file) {
  if (!recorded.has(file)) recorded.set(file, existsSync(`${file}.instances`));
  return recorded.get(file) === true;
}

/** @type {(file: string) => boolean} Whether the code that is running is neither the test file's nor the runtime's. */
function isReadByModuleOf(file) {
  const reader = callSites(10)
    .map((site) => site.getFileName() ?? "")
    .find((name) => !name.startsWith(dirname(__dirname)) && /[/\\]/.test(name));
  return !!reader && !/^(?:node:|internal)/.test(reader) && reader !== file && reader !== pathToFileURL(file).href;
}

module.exports = { lendVariables };
