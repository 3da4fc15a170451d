import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Channel, Exchange, Part } from "../../../model/exchange.ts";
import { type Failure, failureOf } from "../../../model/failure.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { bytesOfAll, type Message, MessageSplitter } from "../../../wire/postgres/messages.ts";
import { Mailbox } from "../../mailbox.ts";
import type { Serving } from "../../wire-format.ts";
import { type Outcome, outcomeAfter, trailersFor } from "../outcome.ts";

/** How much of an answer is held while those before it are still to come. Beyond that, its writer waits. */
const MOST_HELD_BYTES = 1024 * 1024;

export interface CallOwner {
  /** The call has gone live, or has more of an answer that didn't come from the server. */
  onChange(): void;
  /** Data of a COPY, for the real server. Undefined if the COPY is to fail instead. */
  sendCopy?(bytes: Uint8Array | undefined): void;
  onOver?(): void;
  /** Resolves when the program's connection has room for more. */
  room(): Promise<void>;
}

/**
 * One call, between its connection and the session's responder. If the responder forwards it, the connection passes the
 * real bytes on and shows this what to log. If not, the responder's answer gathers here until its turn comes.
 */
export class OpenCall {
  isLive = false;
  /** The whole answer has been logged, or has come from the responder. */
  hasAnswered = false;
  /** The responder wants the connection broken after the answer so far. */
  failure: Failure | undefined;
  outcome: Outcome = {};
  readonly #owner: CallOwner;
  readonly #fromProgram = new Mailbox();
  readonly #fromServer = new Mailbox();
  readonly #splitter = new MessageSplitter();
  readonly #logged = new WeakSet<Part>();
  #held: Message[][] = [];
  #heldSize = 0;
  #taken: Deferred<void> | undefined;
  #isSending = false;
  #isAbandoned = false;

  constructor(owner: CallOwner) {
    this.#owner = owner;
  }

  /** With `goesOn`, the data of a COPY follows the request. */
  open(
    serving: Serving,
    head: ByteCallHead,
    bytes: Uint8Array,
    more: Pick<Exchange, "objection" | "resume" | "isResumable" | "sender">,
    goesOn = false,
  ): void {
    this.#isSending = goesOn;
    const arrived: Part[] = bytes.length > 0 ? [{ kind: "data", bytes }] : [];
    if (!goesOn) arrived.push({ kind: "end" });
    const program: Channel = { read: () => this.#fromProgram.read(), write: (parts) => this.#answer(parts) };
    const forward = (parts: readonly Part[]): Channel => this.goLive(parts.slice(1));
    serving
      .responderFor()
      .respond({ request: head, arrived, program, forward, ...more })
      .catch((error: unknown) => this.#answer([{ kind: "failure", ...failureOf(error) }]))
      .then(() => this.#close());
  }

  /** `sent` is what the program has sent since the request itself. */
  goLive(sent: readonly Part[]): Channel {
    const write = async (parts: readonly Part[]): Promise<void> => {
      for (const part of parts) {
        if (part.kind === "failure" && this.#isAbandoned) this.#close();
        else if (part.kind !== "end") this.#owner.sendCopy?.(part.kind === "data" ? part.bytes : undefined);
      }
    };
    this.isLive = true;
    if (this.#isAbandoned) this.#close();
    void write(sent);
    this.#owner.onChange();
    return { read: () => this.#fromServer.read(), write };
  }

  /** Resolves once the responder has dealt with these messages of a COPY. */
  send(messages: readonly Message[], isLast: boolean): Promise<void> {
    this.#isSending = !isLast;
    const data: Part = { kind: "data", bytes: bytesOfAll(messages) };
    return this.#fromProgram.put(isLast ? [data, { kind: "end" }] : [data]);
  }

  /** For a live call. Resolves once these messages of the server's are in the log. */
  log(messages: readonly Message[], ending?: "end" | Failure, outcome = this.outcome): Promise<void> {
    if (this.hasAnswered) return Promise.resolve();
    this.outcome = messages.reduce(outcomeAfter, outcome);
    const parts: Part[] = messages.length > 0 ? [{ kind: "data", bytes: bytesOfAll(messages) }] : [];
    if (ending) {
      this.hasAnswered = true;
      if (this.#isSending) void this.#fromProgram.put([{ kind: "end" }]);
      parts.push(
        ending === "end" ? { kind: "end", trailers: trailersFor(this.outcome) } : { ...ending, kind: "failure" },
      );
    }
    for (const part of parts) this.#logged.add(part);
    const logged = this.#fromServer.put(parts);
    return ending ? logged.then(() => this.#close()) : logged;
  }

  /** What the responder has answered since this was last asked. */
  take(): Message[] {
    this.#heldSize = 0;
    this.#taken?.resolve();
    return this.#held.splice(0).flat();
  }

  get hasHeld(): boolean {
    return this.#held.length > 0;
  }

  /** The program has left without waiting for the answer. */
  abandon(failure: Failure): void {
    this.take();
    if (this.hasAnswered) return;
    this.#isAbandoned = this.hasAnswered = true;
    void this.#fromProgram.put([{ ...failure, kind: "failure" }]);
    this.#fromProgram.close();
  }

  async #answer(parts: readonly Part[]): Promise<void> {
    const isLast = parts.some(({ kind }) => kind === "end" || kind === "failure");
    if (isLast && !this.isLive && this.#isSending) void this.#fromProgram.put([{ kind: "end" }]);
    if (isLast) this.#fromProgram.close();
    // What the real server has said reaches the program by its connection, byte for byte.
    if (parts.some((part) => this.#logged.has(part)) || this.#isAbandoned || this.hasAnswered) return;
    for (const part of parts) {
      if (part.kind === "failure") this.failure = part;
      if (part.kind !== "data") continue;
      this.#held.push(this.#splitter.push(part.bytes));
      this.#heldSize += part.bytes.length;
    }
    this.hasAnswered = isLast && !this.isLive;
    this.#owner.onChange();
    if (this.#heldSize > MOST_HELD_BYTES) {
      this.#taken = deferred();
      await this.#taken.promise;
    }
    await this.#owner.room();
  }

  #close(): void {
    this.#fromProgram.close();
    this.#fromServer.close();
    this.#owner.onOver?.();
  }
}
