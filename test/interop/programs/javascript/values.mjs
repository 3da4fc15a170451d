// Prints one value of every sort that is kept, and whether dates and stacks still behave.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { hrtime } from "node:process";
import { v4 } from "uuid";

class Deadline extends Date {}
const formatter = () => "own";
Error.prepareStackTrace = formatter;
Error.stackTraceLimit = 0;
const precise = new Intl.DateTimeFormat("en", { second: "numeric", fractionalSecondDigits: 3 });
const started = process.hrtime();
const date = new Date();

const values = {
  now: Date.now(),
  date,
  text: Date(),
  subclass: new Deadline(),
  format: precise.format(),
  parts: precise.formatToParts(),
  instant: globalThis.Temporal?.Now.instant(),
  plain: globalThis.Temporal?.Now.plainDateTimeISO("Asia/Tokyo"),
  performance: performance.now(),
  origin: performance.timeOrigin,
  hrtime: process.hrtime(started),
  importedHrtime: hrtime(),
  bigint: String(process.hrtime.bigint()),
  random: Array.from({ length: 3 }, Math.random),
  uuids: [crypto.randomUUID(), randomUUID(), createRequire(import.meta.url)("node:crypto").randomUUID(), v4()],
};
const behaves = {
  subclass: new Deadline() instanceof Deadline && new Deadline(5).getTime() === 5,
  instance: date instanceof Date && date.constructor === Date,
  clone: structuredClone(date).constructor === Date && +structuredClone(date) === +date,
  invalid: Number.isNaN(+new Date(undefined)),
  names: `${Date.name} ${Date.length} ${Date.now.name} ${Math.random.name}` === "Date 7 now random",
  stacks: Error.prepareStackTrace === formatter && Error.stackTraceLimit === 0,
};
console.log(JSON.stringify({ values, behaves }));
