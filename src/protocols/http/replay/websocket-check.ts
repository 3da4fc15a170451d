import {
  isSameOperation,
  learnIds,
  type NewIds,
  type RpcMessage,
  socketRequestsIn,
  withNewIds,
} from "../../../match/rpc-ids.ts";
import { decodeUtf8, encodeUtf8, equalBytes } from "../../../model/bytes.ts";
import type { Clock } from "../../../model/clock.ts";
import type { CallEvent } from "../../../model/events.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import type { HttpCall, StoredBytes } from "../../../model/run.ts";
import type { Message } from "../../../model/websocket.ts";
import type { FinderSettings, InTime, OnLooseMessage } from "../../answering.ts";
import { httpCallName } from "../description.ts";
import type { Matcher } from "../match/matcher.ts";
import type { HttpInput } from "./http-input.ts";
import { checkMessage } from "./message-check.ts";
import { noteMessageToolResults } from "./tool-result-notes.ts";

interface WebSocketCall {
  readonly call: HttpCall;
  readonly input: HttpInput;
  readonly matcher: Matcher;
  readonly clock: Clock;
  readonly onLooseMessage: OnLooseMessage | undefined;
  readonly onNote: FinderSettings["onNote"];
}

const BRIEF_WAIT_MS = 250;

/** Holds the program to the messages that it sent on a recorded WebSocket. */
export class WebSocketCheck {
  /** The program wasn't held to hanging up, so it may be waiting for the server to. */
  skippedHangUp = false;
  readonly #socket: WebSocketCall;
  readonly #newIds: NewIds = new Map();
  #messages = 0;
  #pings = 0;

  constructor(socket: WebSocketCall) {
    this.#socket = socket;
  }

  /** Undefined for bytes that couldn't be read as messages, which are compared as they are. */
  check(event: CallEvent<StoredBytes>, inTime: InTime): Promise<DivergenceFacts | undefined> | undefined {
    if (event.kind === "failure" || event.kind === "end") return this.#awaitHangUp(event, inTime);
    if (event.kind !== "message") return undefined;
    if (event.type === "pong") return Promise.resolve(undefined);
    if (event.type === "ping") return this.#awaitPing();
    return this.#compareNext({ type: event.type, bytes: event.bytes.read() }, inTime);
  }

  /** A message of the server's, with the ids that the program's requests had this time. */
  renamed(message: Message): Message {
    if (this.#newIds.size === 0 || !carriesData(message)) return message;
    const text = withNewIds(decodeUtf8(message.bytes), this.#newIds);
    return text === undefined ? message : { type: message.type, bytes: encodeUtf8(text) };
  }

  /** Once the program has said that it closes, who hangs up first is a matter of timing. */
  async #awaitHangUp(event: CallEvent<StoredBytes>, inTime: InTime): Promise<DivergenceFacts | undefined> {
    const { call, input, clock } = this.#socket;
    const closes = call.events
      .slice(0, call.events.indexOf(event))
      .flatMap((one) => (one.kind === "message" && one.type === "close" ? one : []));
    const own = closes.find(({ side }) => side === "request");
    if (!own) return this.#compareNext(undefined, inTime);
    this.skippedHangUp = true;
    // A program whose close got no answer may be running a timer, which must run out as it did then.
    if (closes.every(({ side }) => side === "request"))
      await clock.within(2 * (event.time - own.time) + BRIEF_WAIT_MS, input.drain());
    return undefined;
  }

  /** A ping of the program's own comes soon, and keeps its place. One from a keep-alive timer isn't worth the wait. */
  async #awaitPing(): Promise<undefined> {
    const { input, clock } = this.#socket;
    if (input.pings < ++this.#pings && !input.hasParts) await clock.within(BRIEF_WAIT_MS, input.more());
    return undefined;
  }

  /** `recorded` is undefined where the program hung up. */
  async #compareNext(recorded: Message | undefined, inTime: InTime): Promise<DivergenceFacts | undefined> {
    const { call, input, matcher, onLooseMessage, onNote } = this.#socket;
    const spoke = input.hasParts || (await inTime(input.ready()));
    if (!spoke && (recorded?.type ?? "close") === "close")
      return { kind: "no-answer", call: httpCallName(call), cause: "gave-up" };
    const part = spoke ? await input.next() : undefined;
    const actual = part?.kind === "message" ? part : undefined;
    this.#messages++;
    if (recorded && actual && matcher.isSameMessage(recorded, actual)) {
      noteMessageToolResults(matcher, `message ${this.#messages} of call ${call.seq}`, [recorded, actual], onNote);
      return this.#learnIds(recorded, actual);
    }
    const { reader } = matcher;
    const facts = checkMessage(call, this.#messages, recorded, actual && reader.messageLike(recorded, actual), reader);
    if (!onLooseMessage || facts?.kind !== "changed-message" || !recorded || !actual) return facts;
    if (!isSameOperation(requestsIn(recorded), requestsIn(actual))) return facts;
    onLooseMessage(facts.number, facts.changes);
    return this.#learnIds(recorded, actual);
  }

  #learnIds(recorded: Message, actual: Message): undefined {
    if (this.#newIds.size > 0 || !equalBytes(recorded.bytes, actual.bytes))
      learnIds(this.#newIds, requestsIn(recorded), requestsIn(actual));
    return undefined;
  }
}

function carriesData({ type }: Message): boolean {
  return type === "text" || type === "binary";
}

function requestsIn(message: Message): RpcMessage[] {
  return carriesData(message) ? socketRequestsIn(decodeUtf8(message.bytes)) : [];
}
