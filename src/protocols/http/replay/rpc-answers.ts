import { tryDecodeBody } from "../../../match/decode-body.ts";
import {
  askedKeys,
  echoedKeys,
  learnIds,
  type NewIds,
  type RpcMessage,
  rpcRequestsIn,
  withNewIds,
} from "../../../match/rpc-ids.ts";
import { concatBytes, decodeUtf8, NO_BYTES } from "../../../model/bytes.ts";
import type { Channel } from "../../../model/exchange.ts";
import { type Header, headerValue, type RequestHead } from "../../../model/http.ts";
import {
  bodyPieces,
  endpointOf,
  type HttpCall,
  readWhole,
  requestPieces,
  type StoredBytes,
  sizeOf,
} from "../../../model/run.ts";
import { deferred } from "../../../model/waiting.ts";
import { contentEncodings } from "../../../wire/content-encoding.ts";
import type { FinderSettings } from "../../answering.ts";
import { MAX_HELD_BYTES, type RequestBody } from "../match/request-body.ts";
import { type AnswerMessage, AnswerMessages, isEventStream } from "./answer-messages.ts";
import { type ChangedAnswer, changedAnswer, plainHeaders } from "./changed-answer.ts";

/** A message of a shared stream, which is held back until the request that it answers has been made. */
interface Held {
  readonly asker: HttpCall;
  send(): void;
}

/**
 * Gives the answers to JSON-RPC requests over HTTP the ids that those requests have this time. An answer is in the
 * request's own call, or, as in MCP's older transport, in an event stream that all of a client's requests share.
 */
export class RpcAnswers {
  readonly #calls: readonly HttpCall[];
  readonly #settings: FinderSettings;
  readonly #newIds = new Map<HttpCall, NewIds>();
  /** By endpoint, then by the key of an id: the recorded calls that asked with it, in order. */
  readonly #askers = new Map<string | undefined, Map<string, HttpCall[]>>();
  #held: Held[] = [];

  constructor(calls: readonly HttpCall[], settings: FinderSettings) {
    this.#calls = calls;
    this.#settings = settings;
  }

  /** Call in the tick in which a request is given a recorded call. Undefined where the recorded answer will do. */
  answerFor(call: HttpCall, request: RequestHead, body: RequestBody, program: Channel): ChangedAnswer | undefined {
    const live = this.#requestsIn(body, request.headers);
    const ids = learnIds(new Map(), live.length > 0 ? this.#recordedRequests(call) : [], live);
    if (ids.size > 0) this.#newIds.set(call, ids);
    this.#release();
    const headers = call.response?.headers;
    const isShared = headers && request.method === "GET" && isEventStream(headers) && this.#askersAt(call).size > 0;
    if (!headers || !(isShared || ids.size > 0) || !this.#canDecode(call, headers)) return undefined;
    const messages = new AnswerMessages(headers, this.#settings.codecs);
    if (isShared) return this.#sharedStream(call, headers, messages, program);
    const pieces = bodyPieces(call, "response");
    const renamed = pieces.map((piece) =>
      concatBytes(messages.push(piece.read(), piece === pieces.at(-1)).map((message) => renaming(message, ids))),
    );
    return changedAnswer(request, call, renamed);
  }

  /**
   * After a divergence the recorded order is no longer waited for, and an answer that came before its request would be
   * lost, or taken for another's. So each message waits for its own request, and holds up no other.
   */
  #sharedStream(call: HttpCall, headers: readonly Header[], messages: AnswerMessages, program: Channel): ChangedAnswer {
    const last = bodyPieces(call, "response").at(-1);
    const sending: Promise<void>[] = [];
    // The older transport's first event names the URL to which this stream's requests go.
    let postUrl: string | undefined;
    const ready = (message: AnswerMessage, time: number): Uint8Array => {
      postUrl ??= URL.canParse(message.text, call.request.url) ? new URL(message.text, call.request.url).href : "";
      const asker = this.#askerOf(call, message, time, postUrl);
      if (!asker) return message.bytes;
      const renamed = (): Uint8Array => renaming(message, this.#newIds.get(asker));
      if (this.#settings.used.has(asker)) return renamed();
      const sent = deferred();
      sending.push(sent.promise);
      this.#held.push({
        asker,
        send: () => void program.write([{ kind: "data", bytes: renamed() }]).then(sent.resolve),
      });
      return NO_BYTES;
    };
    return {
      headers: plainHeaders(headers),
      whenSent: () => (sending.length > 0 ? Promise.all(sending) : undefined),
      pieceFor: ({ bytes, time }) =>
        concatBytes(messages.push(bytes.read(), bytes === last).map((message) => ready(message, time))),
    };
  }

  /** The latest call before this time that asked with the message's id. Every client of a server counts from 0 or 1. */
  #askerOf(stream: HttpCall, { text }: AnswerMessage, time: number, postUrl: string): HttpCall | undefined {
    const sessionOf = ({ request }: HttpCall): string | undefined => headerValue(request.headers, "mcp-session-id");
    const [key = ""] = echoedKeys(text);
    const askers =
      this.#askersAt(stream)
        .get(key)
        ?.filter(({ request }) => request.time <= time) ?? [];
    return (
      askers.findLast(({ request }) => request.url === postUrl) ??
      askers.findLast((asker) => sessionOf(asker) === sessionOf(stream))
    );
  }

  #release(): void {
    const [held, { used }] = [this.#held, this.#settings];
    this.#held = held.filter(({ asker }) => !used.has(asker));
    for (const { asker, send } of held) if (used.has(asker)) send();
  }

  #askersAt({ request }: HttpCall): Map<string, HttpCall[]> {
    const endpoint = endpointOf(request);
    const known = this.#askers.get(endpoint);
    if (known) return known;
    const askers = new Map<string, HttpCall[]>();
    for (const call of this.#calls) {
      if (endpointOf(call.request) !== endpoint) continue;
      for (const key of this.#recordedRequests(call).flatMap(askedKeys)) {
        if (!askers.get(key)?.push(call)) askers.set(key, [call]);
      }
    }
    this.#askers.set(endpoint, askers);
    return askers;
  }

  #recordedRequests(call: HttpCall): RpcMessage[] {
    const pieces = requestPieces(call);
    return isTooLarge(pieces) ? [] : this.#requestsIn(readWhole(pieces), call.request.headers);
  }

  #requestsIn(body: RequestBody, headers: readonly Header[]): RpcMessage[] {
    if ("sha256" in body) return [];
    return rpcRequestsIn(decodeUtf8(tryDecodeBody(body, headers, this.#settings.codecs) ?? NO_BYTES));
  }

  #canDecode(call: HttpCall, headers: readonly Header[]): boolean {
    if (contentEncodings(headers).length === 0) return true;
    return tryDecodeBody(readWhole(bodyPieces(call, "response")), headers, this.#settings.codecs) !== undefined;
  }
}

function renaming(message: AnswerMessage, ids: NewIds | undefined): Uint8Array {
  const text = ids && withNewIds(message.text, ids);
  return text === undefined ? message.bytes : message.withText(text);
}

function isTooLarge(pieces: readonly StoredBytes[]): boolean {
  return sizeOf(pieces) > MAX_HELD_BYTES;
}
