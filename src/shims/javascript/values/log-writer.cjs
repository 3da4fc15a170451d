/** @import { Batch, Entry, Place, Process, Value } from "./types.d.ts" */
const { basename } = require("node:path");
const { isMainThread } = require("node:worker_threads");
const { fragmentsOf } = require("./source-text.cjs");
const { appendValue } = require("./tape.cjs");

/** So many values are written one by one. Later ones wait for `flush`, which must come before the event loop turns. */
const WRITTEN_AT_ONCE = 200;
const LONGEST_BATCH = 65_536;
/** A larger file is a bundle, where nobody adds a line by hand. */
const MOST_FRAGMENTS = 20_000;

/** @type {Set<LogWriter>} Those with values that aren't written yet. */
const unwritten = new Set();
let isExiting = false;

/** @returns {void} */
function onExit() {
  isExiting = true;
  for (const writer of unwritten) writer.flush();
}
process.on("exit", onExit);
if (typeof Deno !== "undefined") globalThis.addEventListener("unload", onExit);

/** Writes a process's values to the log. */
class LogWriter {
  #process;
  /** @type {Batch} */
  #batch = { values: [] };
  /** @type {Set<string>} Places and files. */
  #described = new Set();
  /** @type {Map<object, Entry>} Each key's last entry in the batch. */
  #open = new Map();
  #count = 0;

  /** @param {Process} own */
  constructor(own) {
    this.#process = own;
  }

  /**
   * @param {{ place: Place, lane: string }} key
   * @param {Value} value
   * @param {boolean} inShortcut
   * @returns {void}
   */
  add(key, value, inShortcut) {
    let entry = this.#open.get(key);
    if (!entry || Boolean(entry[3]) !== inShortcut) {
      this.#describe(key.place, inShortcut);
      entry = inShortcut ? [key.place.id, key.lane, [], 1] : [key.place.id, key.lane, []];
      this.#open.set(key, entry);
      this.#batch.values.push(entry);
      unwritten.add(this);
    }
    appendValue(entry[2], value);
    // A worker can be ended at any moment, with no exit event.
    const isUrgent = ++this.#count <= WRITTEN_AT_ONCE || isExiting || !isMainThread;
    if ((isUrgent && !inShortcut) || this.#count % LONGEST_BATCH === 0) this.flush();
  }

  /** @returns {void} */
  flush() {
    if (this.#batch.values.length === 0) return;
    this.#process.append({ process: this.#process.id, ...this.#batch });
    this.#batch = { values: [] };
    this.#open.clear();
    unwritten.delete(this);
  }

  /**
   * @param {Place} place
   * @param {boolean} isHot
   * @returns {void}
   */
  #describe({ id, kept, frames }, isHot) {
    if (this.#isFirst(id)) this.#batch.places = { ...this.#batch.places, [id]: kept };
    for (const { file } of isHot ? frames : []) {
      const fragments = this.#isFirst(file) ? fragmentsOf(file) : [];
      if (fragments.length === 0 || fragments.length > MOST_FRAGMENTS) continue;
      const hashes = fragments.map(({ hash }) => hash.slice(2, 7)).join(" ");
      this.#batch.files = { ...this.#batch.files, [basename(file)]: hashes };
    }
  }

  /**
   * @param {string} name
   * @returns {boolean}
   */
  #isFirst(name) {
    return this.#described.size < this.#described.add(name).size;
  }
}

module.exports = { LogWriter };
