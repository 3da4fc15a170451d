/** @import { Shim } from "../types.d.ts" */
/** @import { Read, Source, Values } from "./types.d.ts" */
const { replaceFunction } = require("./replace-function.cjs");

const SECOND = 1_000_000_000n;

/**
 * @param {Values} values
 * @param {Shim} shim
 * @returns {void}
 */
function hookClocks(values, { isClockFaked }) {
  /** @type {Read} */
  const read = isClockFaked ? (source) => (isClockFaked(source) ? source.real() : values.read(source)) : values.read;
  /** @type {Source<number>} */
  const clock = { name: "clock", kind: "clock", timeline: "wall", real: Date.now };
  /** @type {() => number} */
  const now = () => read(clock);
  hookDate(now);
  hookDateTimeFormat(now);
  if (typeof Temporal !== "undefined") hookTemporal(read);
  hookPerformance(read);
  hookHrtime(read);
}

/**
 * The prototype stays the real one, so every date is a real date.
 * @param {() => number} now
 * @returns {void}
 */
function hookDate(now) {
  const native = Date;
  /** @type {DateConstructor} */
  const hooked = new Proxy(native, {
    apply: () => new native(now()).toString(),
    construct: (_, args, target) =>
      Reflect.construct(native, args.length > 0 ? args : [now()], target === hooked ? native : target),
  });
  // Bound, so that it prints as native code.
  native.now = Object.defineProperty(now.bind(undefined), "name", { value: "now" });
  native.prototype.constructor = hooked;
  globalThis.Date = hooked;
}

/**
 * @param {() => number} now
 * @returns {void}
 */
function hookDateTimeFormat(now) {
  if (typeof Intl === "undefined") return;
  const { prototype } = Intl.DateTimeFormat;
  replaceFunction(prototype, "formatToParts", ([date = now()], callNative) => callNative([date]));
  const getNative = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  /** @type {WeakMap<object, (date?: unknown) => string>} A formatter gives the same function every time. */
  const formats = new WeakMap();
  Object.defineProperty(prototype, "format", {
    get() {
      const native = getNative?.call(this);
      if (!formats.has(native)) formats.set(native, (date = now()) => native(date));
      return formats.get(native);
    },
  });
}

/**
 * @param {Read} read
 * @returns {void}
 */
function hookTemporal(read) {
  const { Now, Instant } = Temporal;
  const { instant } = Now;
  /** @type {Source<string>} */
  const source = {
    name: "instant",
    kind: "clock",
    timeline: "wall",
    inNanoseconds: true,
    real: () => String(instant().epochNanoseconds),
  };
  /** @type {() => InstanceType<typeof Instant>} */
  const now = () => new Instant(BigInt(read(source)));
  replaceFunction(Now, "instant", now);
  replaceFunction(Now, "zonedDateTimeISO", ([zone = Now.timeZoneId()]) => now().toZonedDateTimeISO(zone));
  for (const part of ["DateTime", "Date", "Time"]) {
    replaceFunction(Now, `plain${part}ISO`, ([zone = Now.timeZoneId()]) =>
      now().toZonedDateTimeISO(zone)[`toPlain${part}`]?.(),
    );
  }
}

/**
 * @param {Read} read
 * @returns {void}
 */
function hookPerformance(read) {
  const { timeOrigin } = performance;
  const real = performance.now.bind(performance);
  /** @type {Source<number>} */
  const elapsed = { name: "performance", kind: "duration", timeline: "performance", real };
  /** @type {Source<number>} */
  const origin = { name: "origin", kind: "duration", real: () => timeOrigin };
  const owner = Object.hasOwn(performance, "now") ? performance : Object.getPrototypeOf(performance);
  replaceFunction(owner, "now", () => read(elapsed));
  Reflect.defineProperty(performance, "timeOrigin", { configurable: true, get: () => read(origin) });
}

/**
 * @param {Read} read
 * @returns {void}
 */
function hookHrtime(read) {
  const { bigint } = process.hrtime;
  /** @type {Source<string>} */
  const source = {
    name: "hrtime",
    kind: "duration",
    timeline: "hrtime",
    inNanoseconds: true,
    real: () => `${bigint()}`,
  };
  replaceFunction(process.hrtime, "bigint", () => BigInt(read(source)));
  replaceFunction(process, "hrtime", (args, callNative) => {
    // The runtime rejects a bad argument in its own words.
    if (args[0] !== undefined) callNative(args);
    const [seconds = 0, nanoseconds = 0] = Array.isArray(args[0]) ? args[0] : [];
    const now = BigInt(read(source));
    const [whole, rest] = [Number(now / SECOND) - seconds, Number(now % SECOND) - nanoseconds];
    return rest < 0 ? [whole - 1, rest + 1e9] : [whole, rest];
  });
}

module.exports = { hookClocks };
