/** @import { Journal } from "./types.d.ts" */
const { inspect } = require("node:util");

/** Below this many, finished timers aren't worth looking for. */
const FEW_PENDING = 64;

/** One request or job. */
class Scope {
  /** @type {Scope} A scope is a context too. */
  scope = this;
  hasEnded = false;
  /** What still runs in its context may be working for others, and is nobody's. */
  isShared = false;
  /** @type {import("../values/types.d.ts").KeptValues | undefined} From its first read on. */
  values;
  /** No other scope has been under way during this one's life. */
  isAlone = false;
  /** @type {unknown[]} Holds the last error that the program or its framework dealt with. It counts if a 5xx follows. */
  handled = [];
  #journal;
  #onPending;
  #hasHadCompany;
  /** @type {(() => boolean)[]} Each says whether a piece of work is still to be done. */
  #pending = [];
  #sweepAt = FEW_PENDING;
  #isBusy = true;
  /** @type {unknown[]} */
  #errors = [];

  /**
   * @param {string} id
   * @param {"request" | "job"} kind
   * @param {Journal} journal
   * @param {(scope: Scope, isBusy: boolean) => void} onPending Is told, from the end on, whether work is pending.
   * @param {() => boolean} hasHadCompany Whether another has been under way since this one began.
   */
  constructor(id, kind, journal, onPending, hasHadCompany) {
    this.#hasHadCompany = hasHadCompany;
    this.id = id;
    this.kind = kind;
    this.#journal = journal;
    this.#onPending = onPending;
  }

  /**
   * @param {unknown} error
   * @returns {void}
   */
  fail(error) {
    if (this.#errors.includes(error)) return;
    this.#errors.push(error);
    this.#journal.add(this.id, "error", describe(error));
    this.#journal.flush();
  }

  /**
   * @param {() => boolean} isPending
   * @returns {void}
   */
  waitFor(isPending) {
    if (this.#pending.push(isPending) > this.#sweepAt) this.#sweepAt = 2 * this.#sweep() + FEW_PENDING;
    if (!this.#isBusy) this.#become(true);
  }

  /** @returns {void} */
  end() {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#isBusy = this.#sweep() > 0;
    this.#journal.add(this.id, "end", { busy: this.#isBusy });
    this.#onPending(this, this.#isBusy);
  }

  /**
   * Something in its context behaves like a loop that serves others. That matters once it has ended, if there are others.
   * @returns {void}
   */
  suspectSharing() {
    if (this.isShared || !this.hasEnded || !this.#hasHadCompany()) return;
    this.isShared = true;
    this.#pending = [];
  }

  /** @returns {void} */
  checkPending() {
    if (this.#sweep() === 0) this.#become(false);
  }

  /** @returns {number} How many are left. */
  #sweep() {
    this.#pending = this.#pending.filter((isPending) => isPending());
    return this.#pending.length;
  }

  /**
   * @param {boolean} isBusy
   * @returns {void}
   */
  #become(isBusy) {
    this.#isBusy = isBusy;
    this.#journal.add(this.id, isBusy ? "busy" : "idle");
    this.#onPending(this, isBusy);
  }
}

/**
 * @param {unknown} error
 * @returns {{ type: string, text: string }}
 */
function describe(error) {
  try {
    const { name, stack } = Object(error);
    const text = typeof stack === "string" ? stack : inspect(error);
    return { type: typeof name === "string" ? name : typeof error, text: `${text}\n` };
  } catch {
    // The program's own getters can throw.
    return { type: "Error", text: "" };
  }
}

module.exports = { Scope };
