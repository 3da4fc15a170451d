import { jsonChanges } from "../../../match/difference/json-changes.ts";
import { replacement } from "../../../match/difference/text-change.ts";
import { equalBytes } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Change } from "../../../model/change.ts";
import { headerValue } from "../../../model/http.ts";
import type { ByteCall } from "../../../model/run.ts";
import { SERVER } from "../../../wire/postgres/messages.ts";
import { statementText } from "../describe/statement-text.ts";
import { answerMessages, outcomeOf } from "../outcome.ts";
import { requestOf, statementsIn } from "../request.ts";
import { mayWrite } from "../sql/actions.ts";
import { transactionOf } from "../transactions.ts";

/** Where one of the program's connections stands in a replay. */
export interface Position {
  readonly transaction: string | undefined;
  /** The recorded call that answered the transaction's latest statement. */
  last?: ByteCall;
  /** One of its statements was refused. */
  hasMissed?: boolean;
}

const EARLIER = "earlier in its transaction";
const MOST_COMPARED = 200;

/**
 * A statement is the same as a recorded one only after the same statements in its transaction. That gives each COMMIT
 * its own answer, and tells when a write has moved from one transaction to another.
 */
export class Histories {
  readonly #previous = new Map<ByteCall, ByteCall>();
  readonly #next = new Map<ByteCall, ByteCall>();
  readonly #positions = new Map<string | undefined, Position>();
  readonly #keyOf: (call: ByteCall) => string | undefined;

  /** `calls` are the statements that aren't routine. */
  constructor(calls: readonly ByteCall[], keyOf: (call: ByteCall) => string | undefined) {
    this.#keyOf = keyOf;
    const latest = new Map<string, ByteCall>();
    for (const call of calls) {
      const transaction = transactionOf(call.request);
      const previous = transaction && latest.get(transaction);
      if (transaction) latest.set(transaction, call);
      if (!previous) continue;
      this.#previous.set(call, previous);
      this.#next.set(previous, call);
    }
  }

  /** Must be asked for a connection's calls in their order, since it keeps only each connection's latest transaction. */
  positionOf(head: ByteCallHead): Position {
    const [connection, transaction] = [headerValue(head.headers, "connection"), transactionOf(head)];
    const known = this.#positions.get(connection);
    if (transaction && known?.transaction === transaction) return known;
    const position = { transaction };
    this.#positions.set(connection, position);
    return position;
  }

  /** The call that came next when recorded. */
  expectedAt({ last }: Position): ByteCall | undefined {
    return last && this.#next.get(last);
  }

  /** Transactions that have asked the same so far may change places, unless that changes what they have written. */
  follows(call: ByteCall, { last }: Position): boolean {
    let [one, other] = [this.#previous.get(call), last];
    for (; one && other && one !== other; [one, other] = [this.#previous.get(one), this.#previous.get(other)])
      if (this.#keyOf(one) !== this.#keyOf(other) || !haveSameEffect(one, other)) return false;
    return one === other;
  }

  changes(call: ByteCall, position: Position): Change[] {
    if (this.follows(call, position)) return [];
    const [recorded, live] = [this.#upTo(this.#previous.get(call)), this.#upTo(position.last)];
    const textsOf = (calls: readonly ByteCall[]): string[] => calls.map((one) => statementText(requestOf(one)));
    const changes = [...jsonChanges({ path: EARLIER }, textsOf(recorded), textsOf(live))];
    const answers = (calls: readonly ByteCall[]): string => `the answer of call ${calls.at(-1)?.seq}`;
    return changes.length > 0
      ? changes.map(({ narrowest: _, ignore: __, ...change }) => ({ ...change, path: EARLIER }))
      : [replacement({ path: EARLIER }, answers(recorded), answers(live))];
  }

  #upTo(last: ByteCall | undefined): ByteCall[] {
    const calls: ByteCall[] = [];
    for (let call = last; call && calls.length < MOST_COMPARED; call = this.#previous.get(call)) calls.push(call);
    return calls.reverse();
  }
}

function haveSameEffect(one: ByteCall, other: ByteCall): boolean {
  if (outcomeOf(one).error !== outcomeOf(other).error) return false;
  return !statementsIn(requestOf(one)).some(({ action }) => mayWrite(action)) || haveSameRows(one, other);
}

export function haveSameRows(one: ByteCall, other: ByteCall): boolean {
  const [ones = [], others = []] = [one, other].map((call) =>
    [...answerMessages(call)].filter(({ type }) => type === SERVER.dataRow || type === SERVER.commandComplete),
  );
  return ones.length === others.length && ones.every(({ bytes }, at) => equalBytes(bytes, others[at]?.bytes ?? bytes));
}
