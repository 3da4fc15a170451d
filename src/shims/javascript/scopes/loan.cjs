/** @import { Context, Scope } from "./types.d.ts" */

const UNKNOWN = "unknown";

/**
 * The context of something that a scope started and that may go on to serve others, such as a socket or an interval.
 * It stands for that scope until the scope ends or the loan is revoked, and for nobody afterwards.
 */
class Loan {
  isRevoked = false;
  #lender;
  #outlastsEnd;

  /**
   * @param {Context} lender
   * @param {boolean} [outlastsEnd]
   */
  constructor(lender, outlastsEnd = false) {
    this.#lender = lender;
    this.#outlastsEnd = outlastsEnd;
  }

  /** @returns {Scope | undefined} */
  get scope() {
    const { scope } = this.#lender;
    return this.isRevoked || (scope?.hasEnded && !this.#outlastsEnd) ? undefined : scope;
  }

  /** @returns {string} */
  get id() {
    return this.scope?.id ?? UNKNOWN;
  }
}

module.exports = { Loan, UNKNOWN };
