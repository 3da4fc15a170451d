import { CallQueue } from "../../../match/call-queue.ts";
import { requestChanges } from "../../../match/difference/request-changes.ts";
import { nearestOf } from "../../../match/nearest.ts";
import { SearchAllowance } from "../../../match/search-allowance.ts";
import { MOST_CHANGES } from "../../../model/change.ts";
import type { Part } from "../../../model/exchange.ts";
import type { RequestView } from "../../../model/request-view.ts";
import type { ByteCall, Call } from "../../../model/run.ts";
import { type Message, SERVER } from "../../../wire/postgres/messages.ts";
import type { Nearest } from "../../answering.ts";
import { callName, databaseUrl, headerText, isRoutineHead, kindOf } from "../head.ts";
import { answerMessages } from "../outcome.ts";
import { answerOf } from "../refusal.ts";
import { transactionOf } from "../transactions.ts";
import { readCall } from "./call-index.ts";
import type { Copied } from "./copy-data.ts";
import { formChanges } from "./form-changes.ts";
import type { Histories, Position } from "./histories.ts";
import { type Asked, hasGaps, type RequestReader, withGapsOf } from "./request-reader.ts";

/** A request that is being looked for. */
export interface Sought {
  readonly asked: Asked;
  readonly position: Position;
  /** The calls that have the same request. */
  readonly queues: readonly CallQueue<ByteCall>[];
  readonly copied?: Copied | undefined;
}

interface Recorded {
  readonly ordinary: readonly ByteCall[];
  readonly routine: readonly ByteCall[];
  readonly used: ReadonlySet<Call>;
  readonly reader: RequestReader;
  readonly histories: Histories;
  copiedBy(call: ByteCall): Copied | undefined;
}

const DESCRIPTIONS: ReadonlySet<string> = new Set([SERVER.parameterDescription, SERVER.rowDescription, SERVER.noData]);

/** Says which recorded call a request was meant to be, and what has changed since. */
export class Misses {
  readonly #recorded: Recorded;
  readonly #allowance = new SearchAllowance();
  readonly #all: CallQueue<ByteCall>;

  constructor(recorded: Recorded) {
    this.#recorded = recorded;
    this.#all = new CallQueue(recorded.used, [...recorded.ordinary]);
  }

  nearest(sought: Sought): Nearest<ByteCall> | undefined {
    const { head } = sought.asked;
    const { routine } = this.#recorded;
    const kind = kindOf(head) === "prepare" ? "statement" : kindOf(head);
    const isOfKind = ({ request }: ByteCall): boolean => kindOf(request) === kind;
    const isAlike = (call: ByteCall): boolean =>
      isOfKind(call) && headerText(call.request, "command") === headerText(head, "command");
    if (kindOf(head) === "statement" && isRoutineHead(head))
      return this.#nearestAmong(sought, fitting(routine, isAlike));
    return (
      this.#nearestAmong(sought, fitting(this.#all.unused(this.#allowance.from), isAlike), true) ??
      this.#nearestAmong(sought, fitting(this.#all.unused(), isOfKind), true) ??
      this.#nearestAmong(sought, fitting(this.#all.used(), isAlike))
    );
  }

  /** Another command or table would give rows of another shape, and a COMMIT is never taken for a ROLLBACK. */
  looseMatch(sought: Sought): Nearest<ByteCall> | undefined {
    const { head } = sought.asked;
    if (kindOf(head) === "prepare") return undefined;
    const calls = isRoutineHead(head) ? this.#recorded.routine : this.#all.unused();
    const name = JSON.stringify(callName(head));
    return this.#nearestAmong(
      sought,
      fitting(calls, ({ request }) => JSON.stringify(callName(request)) === name),
      true,
    );
  }

  /** Under `--loose`, a changed statement is described like the call that will answer it, and is reported when it runs. */
  looseDescription(sought: Sought): Part[] | undefined {
    const { head } = sought.asked;
    const isAlike = ({ request }: ByteCall): boolean =>
      kindOf(request) === "statement" &&
      ["command", "table"].every((name) => headerText(request, name) === headerText(head, name));
    const nearest =
      kindOf(head) === "prepare" ? this.#nearestAmong(sought, fitting(this.#all.unused(), isAlike), true) : undefined;
    if (!nearest) return undefined;
    const descriptions: Message[] = [];
    for (const message of answerMessages(nearest.call)) {
      if (DESCRIPTIONS.has(message.type)) descriptions.push(message);
      else if (message.type !== SERVER.notice) break;
    }
    return answerOf(...descriptions);
  }

  /** With `prefersOwn`, the calls of the recorded transaction that this one has followed so far come before any other. */
  #nearestAmong(sought: Sought, candidates: Iterable<ByteCall>, prefersOwn = false): Nearest<ByteCall> | undefined {
    const calls = this.#allowance.take(candidates);
    const { asked, position, copied } = sought;
    const { reader, histories } = this.#recorded;
    const transaction = prefersOwn && position.last && transactionOf(position.last.request);
    const own = transaction ? calls.filter(({ request }) => transactionOf(request) === transaction) : [];
    const isPrepare = kindOf(asked.head) === "prepare";
    const viewOf = (call: ByteCall): RequestView =>
      this.#view(readCall(reader, call), isPrepare, copied && this.#recorded.copiedBy(call));
    const { call } = nearestOf(this.#view(asked, isPrepare, copied), own.length > 0 ? own : calls, viewOf) ?? {};
    this.#allowance.found(call);
    if (!call) return undefined;
    const recorded = readCall(reader, call);
    const changes = requestChanges(
      viewOf(call),
      this.#view(hasGaps(recorded) ? withGapsOf(recorded, asked) : asked, isPrepare, copied),
    );
    if (changes.length === 0) changes.push(...formChanges(call, asked.request, reader.content(asked)));
    if (!isPrepare && !isRoutineHead(asked.head)) changes.push(...histories.changes(call, position));
    return { call, changes: changes.slice(0, MOST_CHANGES) };
  }

  /** A changed command or table shows in the SQL. A statement that is only being prepared has nothing else yet. */
  #view(asked: Asked, onlySql: boolean, copied: Copied | undefined): RequestView {
    const isRoutine = isRoutineHead(asked.head);
    const counts = ([name]: readonly [string, unknown]): boolean =>
      name === "sql" || name === "user" || (!onlySql && (!isRoutine || name.startsWith("$")));
    const view = this.#recorded.reader.view(
      { ...asked, fields: new Map([...asked.fields].filter(counts)) },
      copied?.text,
    );
    return { ...view, method: "", location: databaseUrl(asked.head) };
  }
}

function* fitting(calls: Iterable<ByteCall>, fits: (call: ByteCall) => boolean): Generator<ByteCall> {
  for (const call of calls) if (fits(call)) yield call;
}
