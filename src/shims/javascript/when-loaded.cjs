/** @import { Shim } from "./types.d.ts" */

const LOADED = "NativeModule ";

/**
 * Node's built-in modules take longer to load than the whole shim, so each is hooked only once something loads it.
 * @param {Shim["runtime"]} runtime
 * @param {Shim["warn"]} warn
 * @returns {Shim["whenLoaded"]}
 */
function watchBuiltins(runtime, warn) {
  /** @type {Map<string, (() => void)[]>} */
  const waiting = new Map();
  /** @type {(name: string) => void} */
  const onLoad = (name) => {
    for (const hook of waiting.get(name) ?? []) hook();
  };
  const loaded = runtime === "node" ? watchLoads(onLoad) : undefined;
  return (names, action, hook) => {
    let isDone = false;
    const hookOnce = () => {
      if (isDone) return;
      isDone = true;
      try {
        hook();
      } catch (error) {
        warn(action, error);
      }
    };
    if (!loaded || names.some((name) => loaded.includes(LOADED + name))) return hookOnce();
    for (const name of names) waiting.set(name, [...(waiting.get(name) ?? []), hookOnce]);
  };
}

/**
 * Node adds a module to `moduleLoadList` before it hands it to `require`, `import` or its own code.
 * @param {(name: string) => void} onLoad
 * @returns {string[] | undefined} The list, or nothing if this version of Node doesn't work that way.
 */
function watchLoads(onLoad) {
  const list = Reflect.get(process, "moduleLoadList");
  if (!Array.isArray(list)) return undefined;
  let isWorking = false;
  /** @type {ProxyHandler<unknown[]>} Setting a member that the list lacks reaches its prototype. */
  const watcher = {
    set(target, key, entry, receiver) {
      const isSet = Reflect.set(target, key, entry, receiver);
      if (typeof entry !== "string" || !entry.startsWith(LOADED)) return isSet;
      isWorking = true;
      onLoad(entry.slice(LOADED.length));
      return isSet;
    },
  };
  // A small module that few programs load serves as the test.
  if (Reflect.setPrototypeOf(list, new Proxy([], watcher))) require("node:constants");
  return isWorking ? list : undefined;
}

module.exports = { watchBuiltins };
