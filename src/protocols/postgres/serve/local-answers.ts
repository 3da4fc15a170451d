import { isBinary } from "../../../wire/postgres/client-messages.ts";
import { fieldsOf, message } from "../../../wire/postgres/fields.ts";
import { CLIENT, type Message, SERVER } from "../../../wire/postgres/messages.ts";
import {
  type Column,
  completionMessage,
  NO_DATA,
  parameterTypesMessage,
  readColumns,
  readRow,
  readTag,
  redescribed,
  rowMessage,
} from "../../../wire/postgres/rows.ts";
import { readReport, readyMessage, type TransactionStatus } from "../../../wire/postgres/server-messages.ts";
import { converted } from "../../../wire/postgres/values.ts";
import { refusalMessage } from "../refusal.ts";
import { NO_REQUEST, statementsIn } from "../request.ts";
import { MissedState } from "./missed-state.ts";
import type { Output } from "./output.ts";
import { descriptionsOf, isIgnoredSync, type Step } from "./step.ts";

/** How far the answer to one step has come. */
interface Progress {
  readonly step: Step;
  /** What the answer says of the statement. The program gets that only where it has asked for it. */
  parameterTypes?: Message;
  description?: Message;
  /** Set if the answer's rows are in other formats than the program wants: the columns to convert. */
  converts?: readonly (Column | undefined)[] | undefined;
  isAcknowledged: boolean;
  completed: number;
  hasFailed: boolean;
}

/** These come at any time, and say nothing of how far a statement has come. */
const ASIDE: ReadonlySet<string> = new Set([SERVER.notice, SERVER.parameterStatus, SERVER.notification]);
const ENDS_STATEMENT: ReadonlySet<string> = new Set([
  SERVER.commandComplete,
  SERVER.emptyQuery,
  SERVER.portalSuspended,
  SERVER.functionResult,
]);
const ACKNOWLEDGEMENTS: Readonly<Record<string, Message>> = {
  [CLIENT.parse]: message(SERVER.parseComplete),
  [CLIENT.bind]: message(SERVER.bindComplete),
  [CLIENT.close]: message(SERVER.closeComplete),
};

/**
 * Acts the server's part where a call's answer comes from the responder. That answer holds only what the statement
 * gave. All that depends on how this connection asked for it is made here.
 */
export class LocalAnswers {
  status: TransactionStatus = "I";
  /** After an error, a server passes over everything up to the next Sync. */
  skips = false;
  /** The connection is over. */
  isFatal = false;
  readonly missed = new MissedState();
  readonly #output: Output;
  readonly #isServerInTransaction: () => boolean;
  #progress: Progress | undefined;
  #hasFailed = false;

  constructor(output: Output, isServerInTransaction: () => boolean) {
    this.#output = output;
    this.#isServerInTransaction = isServerInTransaction;
  }

  /** Sends as much of the step's answer as there is. Undefined until that is all, and then whether it succeeded. */
  answer(step: Step): boolean | undefined {
    const { kind, call } = step;
    if (this.#progress?.step !== step) {
      if (this.skips && kind !== "sync") return call?.take() && !call.hasAnswered ? undefined : false;
      this.#progress = { step, isAcknowledged: kind !== "extended", completed: 0, hasFailed: false };
    }
    const progress = this.#progress;
    for (const one of call?.take() ?? []) if (!progress.hasFailed || ASIDE.has(one.type)) this.#pass(one, progress);
    this.#output.flushIfFull();
    if (call && !call.hasAnswered) return undefined;
    if (call?.failure || this.isFatal) return false;
    if (step.asks?.kind === "statement" && progress.completed === 0 && !progress.hasFailed)
      this.#pass(refusalMessage("the recording has no answer to this statement"), progress);
    if (kind === "close" || !(progress.isAcknowledged || progress.hasFailed)) this.#acknowledge(progress);
    if (kind === "flush") this.#output.flush();
    else if (kind === "query" || (kind === "sync" && !isIgnoredSync(step))) this.#ready();
    return !progress.hasFailed;
  }

  #pass(one: Message, progress: Progress): void {
    const { type } = one;
    if (ASIDE.has(type)) this.#output.add(one);
    else if (type === SERVER.parameterDescription) progress.parameterTypes = one;
    else if (type === SERVER.rowDescription || type === SERVER.noData) this.#describe(one, progress);
    else if (type === SERVER.error) this.#fail(one, progress);
    else {
      if (!progress.isAcknowledged) this.#acknowledge(progress);
      if (type === SERVER.dataRow && progress.converts) this.#convert(one, progress);
      else this.#output.add(ENDS_STATEMENT.has(type) ? this.#complete(one, progress) : one);
    }
    if (type === SERVER.copyIn) progress.step.copiesBegun = (progress.step.copiesBegun ?? 0) + 1;
    if (type === SERVER.copyIn || type === SERVER.notice || type === SERVER.error) this.#output.flush();
  }

  #describe(description: Message, progress: Progress): void {
    const { kind, portal, statement, asks } = progress.step;
    progress.description = description;
    // In a simple query, only a cursor that was declared so gives binary rows.
    const isAsDeclared = portal
      ? !portal.bind
      : statementsIn(asks?.request ?? NO_REQUEST)[progress.completed]?.command === "FETCH";
    const wanted = portal?.binding.resultFormats ?? [];
    const told = statement?.description ? readColumns(statement.description) : [];
    const converts = readColumns(description).map((column, index) =>
      isAsDeclared || column.isBinary === isBinary(wanted, index)
        ? undefined
        : { ...column, type: told[index]?.type ?? column.type },
    );
    progress.converts = converts.some(Boolean) ? converts : undefined;
    if (kind === "query" && description.type === SERVER.rowDescription)
      this.#output.add(progress.converts ? redescribed(description, wanted) : description);
  }

  #convert(row: Message, progress: Progress): void {
    const values = readRow(row).map((value, index) => {
      const column = progress.converts?.[index];
      return value && column ? converted(value, column) : value;
    });
    const column = progress.converts?.[values.indexOf(undefined)];
    if (column)
      this.#fail(refusalMessage(`the column ${column.name} can't be given in the format that is asked for`), progress);
    else this.#output.add(rowMessage(values.map((value) => value ?? null)));
  }

  /** Answers the step's Parse, Bind, Describe and Close. */
  #acknowledge(progress: Progress): void {
    const { step, parameterTypes, description } = progress;
    const { statement, portal } = step;
    progress.isAcknowledged = true;
    for (const sent of step.messages) {
      const acknowledgement = ACKNOWLEDGEMENTS[sent.type];
      if (acknowledgement) this.#output.add(acknowledgement);
      if (sent.type === CLIENT.bind || sent.type === CLIENT.execute) portal?.replayed.push(sent);
      if (sent.type === CLIENT.parse && statement) statement.isReplayed = true;
      if (sent.type !== CLIENT.describe || !statement) continue;
      statement.description = description ?? statement.description ?? NO_DATA;
      statement.describedAs = undefined;
      if (fieldsOf(sent).string().startsWith("P")) this.#output.add(descriptionsOf(step).at(-1) ?? NO_DATA);
      else {
        statement.parameterTypes = parameterTypes ?? statement.parameterTypes ?? parameterTypesMessage(statement.types);
        this.#output.add(statement.parameterTypes);
        this.#output.add(redescribed(statement.description, []));
      }
    }
  }

  #complete(completion: Message, progress: Progress): Message {
    const { asks, statement: deallocated } = progress.step;
    const request = asks?.request ?? NO_REQUEST;
    const statement = statementsIn(request)[progress.completed++];
    if (!statement || completion.type !== SERVER.commandComplete) return completion;
    const { action } = statement;
    if (action.kind !== "commit" && action.kind !== "rollback") {
      if (action.kind === "begin" || action.kind === "back-to-savepoint") this.status = "T";
      if (action.kind !== "deallocate" || !deallocated?.isReplayed) this.missed.completed(statement, request);
      return completion;
    }
    const hadFailed = this.status === "E";
    this.#endTransaction(!hadFailed && readTag(completion) !== "ROLLBACK");
    if (action.chains) {
      this.status = "T";
      this.missed.completed({ ...statement, text: "BEGIN", action: { kind: "begin" } }, NO_REQUEST);
    }
    return hadFailed ? completionMessage("ROLLBACK") : completion;
  }

  #fail(error: Message, progress: Progress): void {
    const { step } = progress;
    // A statement that could be described has been parsed. Otherwise the client is left to prepare it again.
    if (progress.description && !progress.isAcknowledged) this.#acknowledge(progress);
    this.#output.add(error);
    step.undo?.(progress.isAcknowledged);
    progress.hasFailed = this.#hasFailed = true;
    this.isFatal ||= readReport(error).severity !== "ERROR";
    this.skips = step.kind === "extended";
    const statement = step.asks?.kind === "statement" ? statementsIn(step.asks.request)[progress.completed] : undefined;
    if (statement?.action.kind === "commit" || statement?.action.kind === "rollback") this.#endTransaction(false);
    else if (this.status !== "I") this.status = "E";
    this.missed.failed();
  }

  #endTransaction(isCommitted: boolean): void {
    this.status = "I";
    this.missed.endTransaction(isCommitted, this.#isServerInTransaction());
  }

  #ready(): void {
    if (this.status === "I") this.missed.endTransaction(!this.#hasFailed, false);
    this.skips = this.#hasFailed = false;
    this.#output.add(readyMessage(this.status));
    this.#output.flush();
  }
}
