/** @import { Owners, Place, Process, Source } from "./types.d.ts" */
const { basename } = require("node:path");
const { callChain } = require("./call-chain.cjs");
const { fragmentAt } = require("./source-text.cjs");

const MOST_FOR_LIBRARIES = 3;
const LONGEST_SOURCE = 160;
/** What these draw ends up in the program's hands, unlike a WebSocket's mask. */
const ID_LIBRARY = /^(?:uuid|nanoid|ulidx?|@paralleldrive\/cuid2)\//;

/** Tells the recorder what the user should know about values. */
class Notes {
  #process;
  /** @type {Set<string>} */
  #said = new Set();
  #forLibraries = 0;

  /** @param {Process} own */
  constructor(own) {
    this.#process = own;
  }

  /**
   * @param {"unrecorded" | "approximate" | "by-order" | "taken"} note
   * @param {Source["kind"]} kind
   * @param {Place} place
   * @returns {void}
   */
  read(note, kind, { frames: [frame], kept: { library } }) {
    const where = frame ? `${basename(frame.file)}:${frame.line}` : library;
    const topic = `${note} ${kind} ${where} ${frame?.column}`;
    if (this.#said.has(topic)) return;
    if (library && note === "unrecorded") {
      // Libraries read for their own ends, more or less often in every run.
      if (!frame || frame.isAsync || ++this.#forLibraries > MOST_FOR_LIBRARIES) return;
    }
    this.#said.add(topic);
    this.#process.append({ note, kind, where, source: frame ? fragmentAt(frame).text.slice(0, LONGEST_SOURCE) : "" });
  }

  /**
   * @param {Owners} ownCode
   * @returns {void}
   */
  entropy(ownCode) {
    if (this.#said.has("entropy")) return;
    const chain = callChain(ownCode);
    if (!chain || (chain.library && !ID_LIBRARY.test(chain.library))) return;
    this.#said.add("entropy");
    this.#process.append({ note: "entropy" });
  }
}

module.exports = { Notes };
