import type { Clock } from "../../../model/clock.ts";
import type { CallEvent, DataEvent, ResponseEvent } from "../../../model/events.ts";
import type { Part } from "../../../model/exchange.ts";
import type { RequestHead } from "../../../model/http.ts";
import { isGrpc } from "../../../model/http2.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import type { HttpCall, StoredBytes } from "../../../model/run.ts";
import { namesWebSocket } from "../../../model/websocket.ts";
import type { FinderSettings, InTime, OnLooseMessage, Script } from "../../answering.ts";
import type { Matcher } from "../match/matcher.ts";
import type { ChangedAnswer } from "./changed-answer.ts";
import type { HttpInput } from "./http-input.ts";
import { closingParts } from "./message-check.ts";
import { interruption, refusal } from "./refusal.ts";
import { headersForStoredBody } from "./stored-body-headers.ts";
import { WebSocketCheck } from "./websocket-check.ts";
import { handshakeFor } from "./websocket-handshake.ts";

type Event = CallEvent<StoredBytes>;

export interface HttpPlayback {
  readonly call: HttpCall;
  /** The request as it was made this time. */
  readonly request: RequestHead;
  readonly input: HttpInput;
  readonly matcher: Matcher;
  readonly clock: Clock;
  /** Stands in for the recorded answer, if the client doesn't accept its encoding, or it must have other ids. */
  readonly changed: ChangedAnswer | undefined;
  readonly onLooseMessage: OnLooseMessage | undefined;
  readonly onNote: FinderSettings["onNote"];
  readonly matchedWhole: boolean;
  /** "100 Continue" has been sent already. */
  readonly continued: boolean;
}

const LONGEST_HOLD_MS = 10_000;
const UPLOAD_STOPPED: Part = { kind: "failure", reason: "closed", message: "the answer is complete" };

/** Fits a recorded HTTP answer to the request that gets it this time. */
export class HttpScript implements Script {
  readonly matchedWhole: boolean;
  readonly #playback: HttpPlayback;
  /** Whether the final response has begun. */
  #answered = false;
  /** Set once the call has become a WebSocket. */
  #webSocket: WebSocketCheck | undefined;
  #chunkRest = 0;

  constructor(playback: HttpPlayback) {
    this.#playback = playback;
    this.matchedWhole = playback.matchedWhole;
  }

  partsFor(event: Event, index: number): Part[] | Promise<Part[]> {
    switch (event.kind) {
      case "response":
        return this.#response(event);
      case "data":
        return [this.#data(event, index)];
      case "message": {
        const message = { type: event.type, bytes: event.bytes.read() };
        // The program's pings have been answered as they came.
        return event.type === "pong" ? [] : [{ kind: "message", ...(this.#webSocket?.renamed(message) ?? message) }];
      }
      case "end":
        return this.#last(
          event.trailers ? { ...event, trailers: headersForStoredBody(this.#playback.call, event.trailers) } : event,
        );
      case "failure":
        return this.#last(event);
      case "request":
      case "open":
        throw new TypeError("a request is not part of an answer");
    }
  }

  check(event: Event, inTime: InTime): Promise<DivergenceFacts | undefined> | undefined {
    return this.#webSocket?.check(event, inTime);
  }

  /** The status ends a gRPC call. What the program still had under way by then is a matter of timing. */
  isOverAfter(event: Event): boolean {
    return event.kind === "end" && isGrpc(this.#playback.call.request);
  }

  /** An HTTP/2 server that has answered in full closes the stream, if it doesn't want the rest of the request. */
  afterwards(): Part[] {
    const { request, events } = this.#playback.call;
    const ends = events.filter((event) => event.kind === "end");
    if (this.#webSocket?.skippedHangUp && !ends.some(({ side }) => side === "response")) return [{ kind: "end" }];
    if (request.version !== "2") return [];
    return ends.length === 1 && ends[0]?.side === "response" ? [UPLOAD_STOPPED] : [];
  }

  breakOff(why: string): Part[] {
    if (!this.#answered) return refusal(this.#playback.request, why);
    return this.#webSocket ? closingParts(why) : interruption(this.#playback.request, why);
  }

  /** A stream stays open for what it has held back, though not for ever: changed code may never ask for that. */
  #last(part: Part): Part[] | Promise<Part[]> {
    const { changed, clock, input } = this.#playback;
    const sent = changed?.whenSent?.();
    return sent ? clock.within(LONGEST_HOLD_MS, Promise.race([sent, input.drain()])).then(() => [part]) : [part];
  }

  #response(event: ResponseEvent): Part[] | Promise<Part[]> {
    const { call, request, changed, continued } = this.#playback;
    if (event !== call.response) return continued && event.status === 100 ? [] : [event];
    this.#answered = true;
    const headers = changed?.headers ?? headersForStoredBody(call, event.headers);
    if (event.status !== 101 || !namesWebSocket(event.headers)) return [{ ...event, headers }];
    this.#webSocket = new WebSocketCheck(this.#playback);
    return handshakeFor(request, headers).then((fitted) => [{ ...event, headers: fitted }]);
  }

  #data(event: DataEvent<StoredBytes>, index: number): Part {
    const { call, changed } = this.#playback;
    if (changed) return { kind: "data", bytes: changed.pieceFor(event) };
    if (this.#chunkRest === 0) this.#chunkRest = chunkSize(call, index);
    this.#chunkRest -= event.bytes.size;
    return { kind: "data", bytes: event.bytes.read(), rest: this.#chunkRest };
  }
}

/** The size of the server's chunk that starts with this event. One that was cut short keeps the size it announced. */
function chunkSize(call: HttpCall, start: number): number {
  let [size, rest] = [0, 0];
  for (let index = start; index < call.events.length; index++) {
    const event = call.events[index];
    if (event?.kind === "end" && event.side === "response") return size;
    if (event?.kind !== "data" || event.side !== "response") continue;
    size += event.bytes.size;
    rest = event.rest ?? 0;
    if (rest === 0) break;
  }
  return size + rest;
}
