import { concatBytes, NO_BYTES } from "../../../model/bytes.ts";
import type { CallEvent, DataEvent, Side } from "../../../model/events.ts";
import { type CallRedaction, DIRECTIONS, type OnUncheckedSide } from "../../../redact/call-redaction.ts";
import type { Redactor } from "../../../redact/redactor.ts";
import { applyRules } from "../../../redact/rule.ts";
import { CopyRows } from "../../../wire/postgres/copy-rows.ts";
import { cString, fieldsOf, message, sized } from "../../../wire/postgres/fields.ts";
import {
  bytesOfAll,
  CLIENT,
  HEAD_BYTES,
  type Message,
  MessageSplitter,
  OF_A_COPY,
  SERVER,
} from "../../../wire/postgres/messages.ts";
import {
  type Column,
  notificationMessage,
  readColumns,
  readNotification,
  readRow,
  redescribed,
  rowMessage,
  UNKNOWN_BINARY,
} from "../../../wire/postgres/rows.ts";
import { reportFields, reportMessage } from "../../../wire/postgres/server-messages.ts";
import { type Request, readRequest, requestBytes, statementsIn } from "../request.ts";
import type { Copy } from "../sql/statements.ts";
import { withEchoesOf } from "./echoes.ts";
import { copyRowRedactor, redactHeaders, redactRequest } from "./requests.ts";
import { type Redact, redactAll, redactNamed, redactValue } from "./values.ts";

/** The severity and the SQLSTATE, by which a client chooses its exception. */
const CODED_FIELDS = new Set(["S", "V", "C"]);

/** Replaces secrets value by value, and writes each message anew, so that its lengths stay true. */
export class PostgresRedaction implements CallRedaction {
  readonly #redactor: Redactor;
  readonly #onUnchecked: OnUncheckedSide;
  readonly #splitters: Readonly<Record<Side, MessageSplitter>> = {
    request: new MessageSplitter(),
    response: new MessageSplitter(),
  };
  readonly #ended = new Set<Side>();
  /** The COPYs whose data is still to come on each side. */
  #copies: Readonly<Record<Side, Copy[]>> | undefined;
  readonly #copying: Partial<
    Record<Side, { readonly rows: CopyRows; readonly copy: Copy | undefined; last: DataEvent }>
  > = {};
  #columns: readonly Column[] = [];
  /** Set if something was taken out of it, which an error may repeat. */
  #secretRequest: Request | undefined;

  constructor(redactor: Redactor, onUnchecked: OnUncheckedSide) {
    this.#redactor = redactor;
    this.#onUnchecked = onUnchecked;
  }

  get isOver(): boolean {
    return this.#ended.size === 2;
  }

  take(event: CallEvent): CallEvent[] {
    if (event.kind === "open")
      return [
        ...this.#redactAll("request", [event], (redact) => (open) => {
          const headers = redactHeaders(open.headers, redact);
          return headers.some(([, value], at) => value !== open.headers[at]?.[1]) ? { ...open, headers } : open;
        }),
      ];
    if (event.kind === "data") return withBytes(event, this.#redactData(event));
    if (event.kind === "failure") return [...this.abandon(), { ...event, message: this.#redactor.text(event.message) }];
    if (event.kind !== "end") return [];
    this.#ended.add(event.side);
    return [...this.#release(event.side), event];
  }

  abandon(): CallEvent[] {
    return [...this.#release("request"), ...this.#release("response")];
  }

  #release(side: Side): CallEvent[] {
    const last = this.#copying[side]?.last;
    return last ? withBytes(last, this.#endCopy(side)) : [];
  }

  #redactOn(side: Side): Redact {
    return (text) => this.#redactor.body(text, [], DIRECTIONS[side]);
  }

  #redactData(event: DataEvent): Uint8Array {
    const { side } = event;
    const messages = this.#splitters[side].push(event.bytes);
    const pieces: Uint8Array[] = [];
    for (let at = 0; at < messages.length; ) {
      let end = at + 1;
      const { type = "" } = messages[at] ?? {};
      const isRequest = side === "request" && !this.#copies;
      while (
        end < messages.length &&
        (isRequest ? !OF_A_COPY.has(messages[end]?.type ?? "") : messages[end]?.type === type)
      )
        end++;
      const run = messages.slice(at, end);
      if (isRequest) pieces.push(this.#redactRequest(run));
      else if (type === CLIENT.copyData) pieces.push(this.#redactCopy(event, run));
      else if (type === SERVER.dataRow) pieces.push(this.#redactRows(run));
      else {
        if (type !== SERVER.notice && type !== SERVER.notification) pieces.push(this.#endCopy(side));
        pieces.push(bytesOfAll(run.map((one) => this.#redactOther(one, side))));
      }
      at = end;
    }
    return concatBytes(pieces.filter(({ length }) => length > 0));
  }

  #redactRequest(messages: readonly Message[]): Uint8Array {
    const request = readRequest(messages);
    const copies = statementsIn(request).flatMap(({ copy }) => copy ?? []);
    this.#copies = {
      request: copies.filter((copy) => copy.isFromProgram),
      response: copies.filter((copy) => !copy.isFromProgram),
    };
    const [redacted = request] = this.#redactAll("request", [request], (redact) => (own) => redactRequest(own, redact));
    if (redacted !== request) this.#secretRequest = request;
    return redacted === request ? bytesOfAll(messages) : requestBytes(redacted);
  }

  #redactRows(rows: readonly Message[]): Uint8Array {
    const [columns, { hasPatterns }] = [this.#columns, this.#redactor];
    const redacted = this.#redactAll("response", rows, (redact) => {
      const forColumns = columns.map(({ name }) => redactNamed(name, redact));
      return (row) => {
        const values = readRow(row);
        const safe = values.map((value, at) =>
          redactValue(value, columns[at] ?? UNKNOWN_BINARY, forColumns[at] ?? redact, hasPatterns),
        );
        return safe.some((value, at) => value !== values[at]) ? rowMessage(safe) : row;
      };
    });
    return bytesOfAll(redacted);
  }

  /** A secret may be split between two messages, so the data is cut into rows anew. */
  #redactCopy(event: DataEvent, messages: readonly Message[]): Uint8Array {
    const { side } = event;
    let copying = this.#copying[side];
    if (!copying) {
      const copy = this.#copies?.[side].shift();
      copying = this.#copying[side] = { rows: new CopyRows(copy?.csv), copy, last: event };
    }
    copying.last = event;
    const { rows } = copying;
    // A server sends a row in each message, and its clients count on that.
    return this.#copyMessages(
      side,
      messages.map(({ bytes }) => rows.push(bytes.subarray(HEAD_BYTES))),
    );
  }

  #endCopy(side: Side): Uint8Array {
    const rows = this.#copying[side]?.rows;
    if (!rows) return NO_BYTES;
    const last = this.#copyMessages(side, [rows.end()]);
    if (rows.wasCut) this.#onUnchecked(side, "has a row of a COPY that is too long to be checked whole");
    delete this.#copying[side];
    return last;
  }

  /** One message for each group of rows. */
  #copyMessages(side: Side, groups: readonly Uint8Array[][]): Uint8Array {
    const { rows, copy } = this.#copying[side] ?? {};
    const redactRow = copyRowRedactor(copy);
    const redacted = this.#redactAll(
      side,
      groups,
      (redact) => (group) => group.map((row) => redactRow(row, rows?.isBinary ?? false, redact)),
    );
    return bytesOfAll(
      redacted.filter(({ length }) => length > 0).map((group) => message(CLIENT.copyData, concatBytes(group))),
    );
  }

  /** The quick search of all texts at once uses the bare rules, so that the report counts no secret twice. */
  #redactAll<Item>(
    side: Side,
    items: readonly Item[],
    redactorWith: (redact: Redact) => (item: Item) => Item,
  ): readonly Item[] {
    const redactor = this.#redactor;
    return redactAll(items, redactorWith, this.#redactOn(side), (texts) => {
      redactor.secrets.catchUp();
      const all = redactor.codecs.latin1(texts);
      return applyRules(redactor.rules([], DIRECTIONS[side]), all) === all;
    });
  }

  #redactOther(one: Message, side: Side): Message {
    const [{ type }, redact, fields] = [one, this.#redactOn(side), fieldsOf(one)];
    if (side === "request") return type === CLIENT.copyFail ? message(type, cString(redact(fields.rawString()))) : one;
    switch (type) {
      case SERVER.rowDescription:
        this.#columns = readColumns(one);
        return this.#redactor.hasPatterns
          ? redescribed(
              one,
              this.#columns.map(({ isBinary }) => Number(isBinary)),
              redact,
            )
          : one;
      case SERVER.error:
      case SERVER.notice: {
        const inReport = this.#secretRequest ? withEchoesOf(this.#secretRequest, redact) : redact;
        return reportMessage(
          type,
          reportFields(one).map(([letter, text]) => [letter, CODED_FIELDS.has(letter) ? text : inReport(text)]),
        );
      }
      case SERVER.parameterStatus:
        return message(type, cString(fields.rawString()), cString(redact(fields.rawString())));
      case SERVER.notification: {
        const { processId, channel, payload } = readNotification(one);
        return notificationMessage({ processId, channel: redact(channel), payload: redact(payload) });
      }
      case SERVER.functionResult:
        return message(type, sized(redactValue(fields.value(), UNKNOWN_BINARY, redact)));
      default:
        return one;
    }
  }
}

function withBytes(event: DataEvent, bytes: Uint8Array): DataEvent[] {
  return bytes.length > 0 ? [{ kind: "data", time: event.time, call: event.call, side: event.side, bytes }] : [];
}
