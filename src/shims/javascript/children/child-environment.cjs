/** @import { Shim, Variables } from "../types.d.ts" */
const { reportVariables } = require("./report-variables.cjs");

/** Some client or other prefers each of these to the variables that we set. */
const PROXY_SETTING =
  /^(?:(?:npm_config_|global_agent_|yarn_)?(?:https?|no|all|wss?|grpc|no_grpc|socks)_proxy|npm_config_(?:no)?proxy)$/i;

/**
 * The environment that keeps a child inside the run.
 * @param {Shim} shim
 * @param {unknown} given What the program chose for the child. Its own environment, if nothing.
 * @param {readonly unknown[]} command
 * @param {boolean} [isCommand] It isn't a thread.
 * @returns {Variables}
 */
function childEnvironment(
  { settings, settingsPath, hasEnded, nameChild, scoping },
  given,
  command,
  isCommand = command.length > 0,
) {
  const chosen = /** @type {Variables} */ (given ?? process.env);
  // The child belongs to a run inside this one, or this one is over.
  if ((chosen.CODEINSTANCES_SETTINGS ?? settingsPath) !== settingsPath || hasEnded()) return chosen;
  /** @type {Variables} */
  const env = {};
  // With inherited members, as Node reads them.
  for (const name in chosen) if (!PROXY_SETTING.test(name)) env[name] = chosen[name];
  for (const [name, value] of Object.entries(settings.defaults)) env[name] ??= value;
  reportVariables(settings, env);
  // Where commands are kept, the hooks for that do the reporting.
  if (settings.started && !settings.tools) require("./report-started.cjs").reportStarted(settings, command, env);
  Object.assign(env, settings.set);
  const parent = nameChild?.();
  if (parent) env.CODEINSTANCES_PARENT = parent;
  // A thread and a cluster's worker serve whoever comes, wherever they were started.
  const isScoped = isCommand && !env.NODE_UNIQUE_ID;
  const owner = scoping?.isChild ? scoping.scopes.outside : isScoped && scoping?.scopes.current.scope;
  if (owner) env.CODEINSTANCES_SCOPE = owner.id;
  for (const [name, { value, separator }] of Object.entries(settings.prepend)) {
    const own = `${separator}${env[name] ?? ""}${separator}`.replaceAll(separator + value + separator, separator);
    const rest = own.slice(separator.length, -separator.length);
    if (name === "NODE_OPTIONS" && forbidsPreload([...command.flat(), rest])) {
      Object.assign(env, { NODE_OPTIONS: rest, NODE_USE_ENV_PROXY: "1" });
    } else env[name] = rest ? value + separator + rest : value;
  }
  if (settings.tools) require("../commands/chosen-environment.cjs").rememberChosen(env, chosen);
  return env;
}

/**
 * Under its permission model, Node dies of a `--require` that it may not read.
 * @param {readonly unknown[]} words
 * @returns {boolean}
 */
function forbidsPreload(words) {
  const line = words.filter((word) => typeof word === "string").join(" ");
  return /(?:^|\s)--(?:experimental-)?permission(?:\s|$)/.test(line) && !/--allow-fs-read[= ]["']?\*/.test(line);
}

module.exports = { childEnvironment, PROXY_SETTING };
