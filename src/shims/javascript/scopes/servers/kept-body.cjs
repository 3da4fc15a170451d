/** @import { Hash } from "node:crypto" */

/** Cuts a body down to what the recorder keeps. See "Requests and jobs" in docs/shim-protocol.md. */
class KeptBody {
  #room;
  #restSize = 0;
  /** @type {Hash | undefined} */
  #restHash;

  /** @param {number} limit */
  constructor(limit) {
    this.#room = limit;
  }

  /** @returns {boolean} */
  get isCut() {
    return this.#restSize > 0;
  }

  /**
   * @param {Buffer} bytes The body's next piece.
   * @returns {Buffer} The part of it that is kept.
   */
  take(bytes) {
    const kept = bytes.subarray(0, this.#room);
    this.#room -= kept.length;
    if (kept.length === bytes.length) return kept;
    this.#restSize += bytes.length - kept.length;
    this.#restHash ??= require("node:crypto").createHash("sha256");
    this.#restHash.update(bytes.subarray(kept.length));
    return kept;
  }

  /** @returns {{ rest?: { size: number, sha256: string } }} */
  ending() {
    return this.#restHash ? { rest: { size: this.#restSize, sha256: this.#restHash.copy().digest("hex") } } : {};
  }
}

module.exports = { KeptBody };
