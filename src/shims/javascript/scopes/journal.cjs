/** @import { Shim } from "../types.d.ts" */
const { appendToExisting } = require("../run-files.cjs");

/** Bytes go into lines of at most this size, and no more than this is gathered. */
const PIECE_BYTES = 192 * 1024;
const { nextTick } = process;

/** Writes this process's lines to the journal. See "Requests and jobs" in docs/shim-protocol.md. */
class Journal {
  /** The run has ended, and nobody reads the journal any more. */
  isOver = false;
  #shim;
  #path;
  #gathered = "";
  #isFlushDue = false;

  /**
   * @param {Shim} shim
   * @param {string} path
   */
  constructor(shim, path) {
    this.#shim = shim;
    this.#path = path;
    process.on("exit", () => this.flush());
  }

  /**
   * The line is written before the event loop turns.
   * @param {string} id
   * @param {string} kind
   * @param {object} [payload]
   * @returns {void}
   */
  add(id, kind, payload = {}) {
    this.#gather(`${id} ${kind} ${JSON.stringify(payload)}\n`);
  }

  /**
   * @param {string} id
   * @param {string} kind
   * @param {Buffer} bytes
   * @returns {void}
   */
  addBytes(id, kind, bytes) {
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      this.#gather(`${id} ${kind} ${bytes.toString("base64", at, at + PIECE_BYTES)}\n`);
    }
  }

  /** @returns {void} */
  flush() {
    const lines = this.#gathered;
    this.#gathered = "";
    if (lines === "" || this.isOver) return;
    try {
      appendToExisting(this.#path, lines);
    } catch (error) {
      // With a line missing, later calls could go to the wrong owner, so there is no second try.
      this.isOver = true;
      if (!this.#shim.hasEnded()) this.#shim.warn("keep requests and jobs apart any longer", error);
    }
  }

  /**
   * @param {string} line
   * @returns {void}
   */
  #gather(line) {
    this.#gathered += line;
    if (this.#gathered.length > PIECE_BYTES) this.flush();
    if (this.#isFlushDue) return;
    this.#isFlushDue = true;
    nextTick(() => {
      this.#isFlushDue = false;
      this.flush();
    });
  }
}

module.exports = { Journal };
