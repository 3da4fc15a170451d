import { encodeUtf8 } from "../../../model/bytes.ts";
import { type Request, statementsIn } from "../request.ts";
import type { Statement } from "../sql/statements.ts";

/** A statement that the real server must run before a fork goes live on the connection. */
export interface Missed {
  readonly request: Request;
  /** It stands for a statement that failed without the server, and makes the server's transaction fail too. */
  readonly isMeantToFail?: boolean;
}

const NO_VALUES = { formats: [], values: [], resultFormats: [] };
const OF_THE_SESSION = new Set(["set", "reset-all", "discard-all", "prepare", "deallocate", "listen", "unlisten"]);
const OF_THE_TRANSACTION = new Set(["begin", "local", "back-to-savepoint"]);

function executing(sql: string): Request {
  return { sql: encodeUtf8(sql), types: [], binding: NO_VALUES, maxRows: 0 };
}

const FAILING: Missed = {
  request: executing("codeinstances kept a statement of this transaction back"),
  isMeantToFail: true,
};

/**
 * The state of a session that was built up by answers from a recording. Only what changes no data is kept: settings,
 * subscriptions, prepared statements, and an open transaction with its savepoints and cursors.
 */
export class MissedState {
  #settled: Missed[] = [];
  #inTransaction: (Missed & { readonly lasts?: boolean })[] = [];

  get isEmpty(): boolean {
    return this.#settled.length + this.#inTransaction.length === 0;
  }

  /** `statement` is one of the request's. */
  completed(statement: Statement, request: Request): void {
    const { kind } = statement.action;
    if (!OF_THE_SESSION.has(kind) && !OF_THE_TRANSACTION.has(kind)) return;
    const isAlone = request.binding && statementsIn(request).length === 1;
    const missed = { request: isAlone ? request : executing(statement.text), lasts: OF_THE_SESSION.has(kind) };
    this.#inTransaction.push(missed);
  }

  failed(): void {
    this.#inTransaction.push(FAILING);
  }

  /** `isOnServer`: the real server has this transaction open, and was not told that it ended. */
  endTransaction(isCommitted: boolean, isOnServer: boolean): void {
    if (isOnServer) this.#settled.push({ request: executing("ROLLBACK") });
    for (const missed of this.#inTransaction.splice(0)) if (isCommitted && missed.lasts) this.#settled.push(missed);
  }

  take(): Missed[] {
    return [...this.#settled.splice(0), ...this.#inTransaction.splice(0)];
  }
}
