// `child_process` hands an environment to its native part as `envPairs`, a list of `NAME=value`.
/** @import { Variables } from "../types.d.ts" */

/** @type {(pairs: readonly string[]) => Variables} On Windows a name may begin with `=`. */
const fromEnvPairs = (pairs) => Object.fromEntries(pairs.map((pair) => /^(.[^=]*)=(.*)$/s.exec(pair)?.slice(1) ?? []));

/** @type {(env: Variables) => string[]} */
const toEnvPairs = (env) => Object.entries(env).map(([name, value]) => `${name}=${value}`);

module.exports = { fromEnvPairs, toEnvPairs };
