import { concatBytes } from "../model/bytes.ts";
import type { CallHead } from "../model/call-head.ts";
import type { EventLog, OpeningEvent, Side } from "../model/events.ts";
import { beginsAnswer, type Part } from "../model/exchange.ts";
import { headerValue } from "../model/http.ts";
import type { CallRole } from "../model/scope.ts";

const BLOCK_BYTES = 1024 * 1024;

/** Turns the parts of one call into events. */
export class CallLog {
  readonly #log: EventLog;
  readonly #call: number;
  /** An upload of known length is cut up only by the network. In large blocks it is stored far more compactly. */
  #gathersUpload: boolean;
  #upload: Uint8Array[] = [];
  #uploadSize = 0;
  #upgraded = false;
  #finished = false;
  #awaitsAnswer = true;
  readonly #head: CallHead;

  constructor(log: EventLog, call: number, head: CallHead, time = log.now(), role?: CallRole) {
    this.#log = log;
    this.#call = call;
    this.#head = head;
    this.#gathersUpload = headerValue(head.headers, "content-length") !== undefined;
    const opening = openingEvent(head, call, time);
    log.append(role ? { ...opening, role } : opening);
  }

  /** False once the server has finished, or has opened something that is meant to stay open, such as a subscription. */
  get awaitsAnswer(): boolean {
    return this.#awaitsAnswer;
  }

  /** When this returns, the parts are in the file. */
  add(side: Side, parts: readonly Part[]): void {
    const time = this.#log.now();
    for (const part of parts) {
      if (this.#awaitsAnswer && endsWait(this.#head, side, part)) this.#awaitsAnswer = false;
      if (side === "request" && part.kind === "data" && this.#gathersUpload) {
        this.#upload.push(part.bytes);
        this.#uploadSize += part.bytes.length;
        if (this.#uploadSize >= BLOCK_BYTES) this.#appendUpload(time);
      } else {
        this.#appendUpload(time);
        this.#append(side, part, time);
      }
    }
    this.#log.flush();
  }

  #appendUpload(time: number): void {
    if (this.#uploadSize === 0) return;
    this.#append("request", { kind: "data", bytes: concatBytes(this.#upload) }, time);
    this.#upload = [];
    this.#uploadSize = 0;
  }

  /** Events are spelt out: on Node 20, a spread that adds fields takes microseconds. */
  #append(side: Side, part: Part, time: number): void {
    const call = this.#call;
    switch (part.kind) {
      case "response": {
        const { status, reason, version, headers } = part;
        this.#upgraded = status === 101;
        this.#gathersUpload &&= !this.#upgraded;
        this.#log.append({ kind: "response", time, call, status, reason, version, headers });
        break;
      }
      case "message":
        this.#log.append({ kind: "message", time, call, side, type: part.type, bytes: part.bytes });
        break;
      case "data":
        if (part.messages) {
          for (const message of part.messages) this.#append(side, { kind: "message", ...message }, time);
          break;
        }
        this.#log.append({ kind: "data", time, call, side, bytes: part.bytes, rest: part.rest || undefined });
        break;
      case "end":
        this.#finished ||= side === "response";
        this.#log.append({ kind: "end", time, call, side, trailers: part.trailers });
        break;
      case "failure":
        // Hanging up after the answer is no failure, and hanging up is how a switched protocol ends.
        if (this.#finished) break;
        this.#finished = true;
        if (this.#upgraded && part.reason === "closed") {
          if (side === "request") this.#log.append({ kind: "end", time, call, side });
          this.#log.append({ kind: "end", time, call, side: "response" });
        } else {
          this.#log.append({ kind: "failure", time, call, side, reason: part.reason, message: part.message });
        }
    }
  }
}

function endsWait(head: CallHead, side: Side, part: Part): boolean {
  if (side === "request") return part.kind === "data" && part.carriesCalls === true;
  if (part.kind === "end" || part.kind === "failure") return true;
  if (!("url" in head)) return beginsAnswer(part);
  if (part.kind !== "response") return false;
  const isFeed = head.method === "GET" && /^text\/event-stream/i.test(headerValue(part.headers, "content-type") ?? "");
  return isFeed || part.status === 101;
}

function openingEvent(head: CallHead, call: number, time: number): OpeningEvent {
  const { headers } = head;
  return "url" in head
    ? { kind: "request", time, call, method: head.method, url: head.url, version: head.version, headers, via: head.via }
    : { kind: "open", time, call, protocol: head.protocol, endpoint: head.endpoint, headers };
}
