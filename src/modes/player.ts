import type { DecodedAnswer } from "../match/acceptable-answer.ts";
import { nameOf } from "../match/describe-divergence.ts";
import type { Matcher } from "../match/matcher.ts";
import { handshakeFor } from "../match/websocket-handshake.ts";
import { commonPrefixLength, NO_BYTES } from "../model/bytes.ts";
import type { CallEvent, MessageEvent } from "../model/events.ts";
import type { Channel, Part } from "../model/exchange.ts";
import type { RequestHead } from "../model/http.ts";
import { isGrpc } from "../model/http2.ts";
import type { DivergenceFacts } from "../model/report.ts";
import { type Call, type StoredBytes, sideOf } from "../model/run.ts";
import { within } from "../model/waiting.ts";
import { type Message, namesWebSocket } from "../model/websocket.ts";
import { checkMessage, closingParts } from "./message-check.ts";
import type { ProgramInput } from "./program-input.ts";
import { interruption, refusal } from "./refusal.ts";
import { headersForStoredBody } from "./stored-body-headers.ts";
import type { Timeline } from "./timeline.ts";

type Event = CallEvent<StoredBytes>;

export interface Playback {
  readonly call: Call;
  /** The request as it was made this time. */
  readonly request: RequestHead;
  readonly input: ProgramInput;
  readonly program: Channel;
  readonly timeline: Timeline;
  readonly matcher: Matcher;
  /** Stands in for the recorded answer, if the client doesn't accept its encoding. */
  readonly decoded: DecodedAnswer | undefined;
  readonly recordedPace: boolean;
  /** The request's body has been matched already. */
  readonly matchedWhole: boolean;
  /** "100 Continue" has been sent already. */
  readonly continued: boolean;
}

const PING_WAIT_MS = 250;
const UPLOAD_STOPPED: Part = { kind: "failure", reason: "closed", message: "the answer is complete" };

/** Acts the server's part in one recorded call, and holds the program to its own. */
export class Player {
  readonly #playback: Playback;
  /** Whether the final response has begun. */
  #answered = false;
  #messages = 0;
  #pings = 0;
  #bodyMatched: boolean;
  #requestOffset = 0;
  #unsent: Part[] = [];
  #chunkRest = 0;
  /** The program's latest step, from which recorded gaps are measured. */
  #anchor: { readonly recorded: number; readonly real: number };

  constructor(playback: Playback) {
    this.#playback = playback;
    this.#bodyMatched = playback.matchedWhole;
    this.#anchor = { recorded: playback.call.request.time, real: performance.now() };
  }

  /** Stops at the first divergence, and returns it. */
  async play(): Promise<DivergenceFacts | undefined> {
    const { call, input, timeline } = this.#playback;
    for (const [index, event] of call.events.entries()) {
      if (event.kind === "request") continue;
      if (sideOf(event) === "response") {
        await this.#send(event, index);
        // The status ends a gRPC call. What the program still had under way by then is a matter of timing.
        if (event.kind === "end" && isGrpc(call.request)) return undefined;
        continue;
      }
      const divergence = await this.#expect(event);
      if (divergence) return divergence;
      timeline.pass(event);
      this.#anchor = { recorded: event.time, real: performance.now() };
    }
    if (stoppedUpload(call)) await this.#playback.program.write([UPLOAD_STOPPED]);
    return call.finished || input.gone ? undefined : { kind: "no-answer", call: nameOf(call), cause: "unfinished" };
  }

  /** Ends the call after a divergence, telling the program why where the protocol has room for that. */
  breakOff(why: string): Promise<void> {
    const { request, program } = this.#playback;
    if (!this.#answered) return program.write(refusal(request, why));
    return program.write(this.#onWebSocket ? closingParts(why) : interruption(request, why));
  }

  get #onWebSocket(): boolean {
    const { response } = this.#playback.call;
    return this.#answered && response?.status === 101 && namesWebSocket(response.headers);
  }

  async #send(event: Event, index: number): Promise<void> {
    const { call, program, timeline, recordedPace, continued } = this.#playback;
    if (this.#unsent.length === 0) {
      if (recordedPace)
        await timeline.sleep(event.time - this.#anchor.recorded - (performance.now() - this.#anchor.real));
      await timeline.turn(call, event);
    }
    const sentAlready =
      event.kind === "response" ? continued && event.status === 100 : event.kind === "message" && event.type === "pong";
    const part = this.#partOf(event, index);
    if (part.kind === "response" && this.#onWebSocket) {
      this.#unsent.push({ ...part, headers: await handshakeFor(this.#playback.request, part.headers) });
    } else if (!sentAlready) this.#unsent.push(part);
    timeline.pass(event);
    const following = call.events[index + 1];
    // What arrived together is sent together.
    if (following?.time === event.time && sideOf(following) === "response") return;
    await program.write(this.#unsent.splice(0));
  }

  #partOf(event: Event, index: number): Part {
    if (event.kind === "request") throw new TypeError("a request is not part of an answer");
    const { call, decoded } = this.#playback;
    if (event.kind === "response") this.#answered ||= event === call.response;
    if (decoded && event === call.response) return { ...event, headers: decoded.headers };
    if (event.kind === "response" && event === call.response)
      return { ...event, headers: headersForStoredBody(call, event.headers) };
    if (event.kind === "end" && event.trailers)
      return { ...event, trailers: headersForStoredBody(call, event.trailers) };
    if (event.kind === "message") return { kind: "message", type: event.type, bytes: event.bytes.read() };
    if (event.kind !== "data") return event;
    if (decoded) {
      const last = call.events.findLast((other) => other.kind === "data" && other.side === "response");
      return { kind: "data", bytes: event === last ? decoded.body : NO_BYTES };
    }
    if (this.#chunkRest === 0) this.#chunkRest = chunkSize(call, index);
    this.#chunkRest -= event.bytes.size;
    return { kind: "data", bytes: event.bytes.read(), rest: this.#chunkRest };
  }

  async #expect(event: Event): Promise<DivergenceFacts | undefined> {
    const { call, input, timeline } = this.#playback;
    const hangsUp = event.kind === "failure" || event.kind === "end";
    if (this.#onWebSocket && hangsUp) return this.#compareNextMessage(event, undefined);
    if (event.kind === "failure") {
      const left = await timeline.allowFor(event.time - call.request.time, input.drain());
      return left ? undefined : { kind: "no-answer", call: nameOf(call), cause: "gave-up" };
    }
    if (event.kind === "message") return this.#expectMessage(event);
    if (this.#bodyMatched) {
      this.#bodyMatched = event.kind !== "end";
      return undefined;
    }
    const same =
      event.kind === "data" ? await this.#receive(event.bytes.read()) : (await input.next())?.kind !== "data";
    return same ? undefined : { kind: "changed-stream", call: nameOf(call), offset: this.#requestOffset };
  }

  async #expectMessage(event: MessageEvent<StoredBytes>): Promise<DivergenceFacts | undefined> {
    const { input } = this.#playback;
    if (event.type === "pong") return undefined;
    if (event.type !== "ping") return this.#compareNextMessage(event, { type: event.type, bytes: event.bytes.read() });
    // A ping of the program's own comes soon, and keeps its place. One from a keep-alive timer isn't worth the wait.
    if (input.pings < ++this.#pings && !input.hasParts) await within(PING_WAIT_MS, input.more());
    return undefined;
  }

  async #compareNextMessage(event: Event, recorded: Message | undefined): Promise<DivergenceFacts | undefined> {
    const { call, input, timeline, matcher } = this.#playback;
    const spoke = input.hasParts || (await timeline.allowFor(event.time - this.#anchor.recorded, input.ready()));
    if (!spoke && (recorded?.type ?? "close") === "close")
      return { kind: "no-answer", call: nameOf(call), cause: "gave-up" };
    const part = spoke ? await input.next() : undefined;
    const actual = part?.kind === "message" ? part : undefined;
    this.#messages++;
    if (recorded && actual && matcher.isSameMessage(recorded, actual)) return undefined;
    return checkMessage(call, this.#messages, recorded, actual && matcher.reader.messageLike(recorded, actual));
  }

  /** Whether the program's next bytes are these. */
  async #receive(recorded: Uint8Array): Promise<boolean> {
    const { call, input } = this.#playback;
    for (let expected = recorded; expected.length > 0; ) {
      const part = await input.next();
      // How far an upload gets before it is broken off is a matter of timing.
      if (!part) return !call.events.some((event) => event.kind === "end" && event.side === "request");
      if (part.kind !== "data") return false;
      const same = commonPrefixLength(part.bytes, expected);
      this.#requestOffset += same;
      if (same < Math.min(part.bytes.length, expected.length)) return false;
      if (same < part.bytes.length) input.putBack({ kind: "data", bytes: part.bytes.subarray(same) });
      expected = expected.subarray(same);
    }
    return true;
  }
}

/** An HTTP/2 server that has answered in full closes the stream, if it doesn't want the rest of the request. */
function stoppedUpload({ request, events }: Call): boolean {
  if (request.version !== "2") return false;
  const ends = events.filter((event) => event.kind === "end");
  return ends.length === 1 && ends[0]?.side === "response";
}

/** The size of the server's chunk that starts with this event. One that was cut short keeps the size it announced. */
function chunkSize(call: Call, start: number): number {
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
