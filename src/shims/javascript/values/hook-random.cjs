/** @import { Shim } from "../types.d.ts" */
/** @import { Source, Values } from "./types.d.ts" */
const { replaceFunction } = require("./replace-function.cjs");
// It takes the real Math.random, so it must load before that is replaced.
require("./seeded-random.cjs");

/**
 * @param {Shim} shim
 * @param {Values} values
 * @returns {void}
 */
function hookRandom(shim, values) {
  /** @type {Source<number>} */
  const source = { name: "random", kind: "random", real: Math.random };
  Math.random = { random: () => values.read(source) }.random;
  let isHooked = false;
  shim.whenLoaded(["crypto"], "keep UUIDs and key material", () => {
    isHooked = true;
    hookCrypto(shim, values);
  });
  if (isHooked) return;
  // The global is there without `node:crypto`, so using it must load that.
  const get = Object.getOwnPropertyDescriptor(globalThis, "crypto")?.get;
  if (!get) return void require("node:crypto");
  Object.defineProperty(globalThis, "crypto", {
    get() {
      if (!isHooked) require("node:crypto");
      return get.call(this);
    },
  });
}

/**
 * @param {Shim} shim
 * @param {Values} values
 * @returns {void}
 */
function hookCrypto(shim, values) {
  const nodeCrypto = require("node:crypto");
  const webCrypto = Object.getPrototypeOf(nodeCrypto.webcrypto);
  /** @type {(owner: object, name: string) => void} */
  const hookUuid = (owner, name) =>
    replaceFunction(owner, name, (args, callNative) => {
      const uuid = String(callNative(args));
      return values.read({ name, kind: "uuid", real: () => uuid });
    });
  hookUuid(nodeCrypto, "randomUUID");
  hookUuid(nodeCrypto, "randomUUIDv7");
  hookUuid(webCrypto, "randomUUID");
  hookEntropy(shim, values, webCrypto);
}

/**
 * The real call always comes first: it checks the arguments, and no secure generator is ever seeded.
 * @param {Shim} shim
 * @param {Values} values
 * @param {object} webCrypto
 * @returns {void}
 */
function hookEntropy(shim, { read, noteEntropy }, webCrypto) {
  const nodeCrypto = require("node:crypto");
  /** @type {(owner: object, name: string, keep: (drawn: unknown, args: unknown[]) => unknown) => void} */
  const hook = (owner, name, keep) =>
    replaceFunction(owner, name, (args, callNative) => {
      if (!shim.settings.values?.keepEntropy) {
        noteEntropy();
        return callNative(args);
      }
      const callback = args.at(-1);
      if (typeof callback !== "function") return keep(callNative(args), args);
      // Drawn at once, while the caller is on the stack.
      const rest = args.slice(0, -1);
      return process.nextTick(callback, name === "randomInt" ? undefined : null, keep(callNative(rest), rest));
    });

  /** @type {(drawn: unknown, args: unknown[]) => unknown} */
  const keepBytes = (drawn, [, offset = 0, size]) => {
    const view = ArrayBuffer.isView(drawn) ? drawn : new DataView(/** @type {ArrayBuffer} */ (drawn));
    const width = Reflect.get(view, "BYTES_PER_ELEMENT") ?? 1;
    const start = Number(offset) * width;
    const end = size === undefined ? undefined : start + Number(size) * width;
    const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength).subarray(start, end);
    const kept = read({ name: `bytes ${bytes.length}`, kind: "entropy", real: () => bytes.toString("base64") });
    bytes.write(kept, "base64");
    return drawn;
  };
  hook(webCrypto, "getRandomValues", keepBytes);
  // Node's can't be replaced, and calls the one above.
  for (const name of ["getRandomValues", "randomBytes", "randomFillSync"]) hook(nodeCrypto, name, keepBytes);
  hook(nodeCrypto, "randomInt", (drawn, range) =>
    read({ name: `integer ${range}`, kind: "entropy", real: () => Number(drawn) }),
  );
}

module.exports = { hookRandom };
