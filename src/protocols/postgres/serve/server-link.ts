import { concatBytes, NO_BYTES } from "../../../model/bytes.ts";
import type { Failure } from "../../../model/failure.ts";
import { CLOSED } from "../../../model/failure.ts";
import { Queue } from "../../../model/queue.ts";
import { BatchWriter } from "../../../wire/batch-writer.ts";
import { fieldsOf } from "../../../wire/postgres/fields.ts";
import {
  bytesOfAll,
  CLIENT,
  HEAD_BYTES,
  type Message,
  MessageSplitter,
  SERVER,
} from "../../../wire/postgres/messages.ts";
import type { TransactionStatus } from "../../../wire/postgres/server-messages.ts";
import type { Backend } from "../opening/open-connection.ts";
import { SKIPPED } from "../outcome.ts";
import type { OpenCall } from "./open-call.ts";
import type { Output } from "./output.ts";
import { descriptionsOf, isIgnoredSync, type Step } from "./step.ts";

export interface LinkOwner {
  /** `call` is the one that the server is answering. Resolves once the notification is in the log. */
  hear(notification: Message, call: OpenCall | undefined): Promise<void>;
  /** Told once a step's answer is in the log, before the program has it. */
  onDone(step: Step, succeeded: boolean): void;
  onReady(status: TransactionStatus): void;
  /** Told after each batch of answers has gone to the program. */
  onProgress(): void;
  onUnreadable(): void;
}

/** Told how a step of our own ended. Its error goes to the program's next step if this returns true. */
export type OnHidden = (error: Message | undefined) => boolean;

interface Sent {
  readonly step: Step;
  readonly onHidden: OnHidden | undefined;
  /** How many of its messages the server has still to answer. */
  awaited: number;
  isParsed: boolean;
  isDescribed: boolean;
  hasFailed: boolean;
  /** In a fork, the start of a COPY's answer may have come from the recording. The program mustn't get it twice. */
  repeatedCopies: number;
}

/** Something for the log, in the order in which the server said it. */
type Entry = { readonly call: OpenCall; readonly messages: Message[]; ends?: boolean } | (() => void | Promise<void>);

const ACKNOWLEDGES: ReadonlySet<string> = new Set([SERVER.parseComplete, SERVER.bindComplete, SERVER.closeComplete]);
const DESCRIBES: ReadonlySet<string> = new Set([SERVER.rowDescription, SERVER.noData]);
const COMPLETES: ReadonlySet<string> = new Set([SERVER.commandComplete, SERVER.emptyQuery, SERVER.portalSuspended]);
const IS_ANSWERED: ReadonlySet<string> = new Set([
  CLIENT.parse,
  CLIENT.bind,
  CLIENT.describe,
  CLIENT.execute,
  CLIENT.close,
]);

/** The connection to the real server. It passes bytes on as they are, and tells each call which of them were its own. */
export class ServerLink {
  readonly backend: Backend;
  status: TransactionStatus = "I";
  /** The server has had part of a batch, and a Sync would commit that. */
  isInBatch = false;
  /** After an error, the server passes over everything up to the next Sync. */
  skips = false;
  /** How the server's side ended, and what it said last that belonged to no call. */
  ending: { readonly failure: Failure; readonly lastWords: readonly Message[] } | undefined;
  readonly #writer: BatchWriter;
  readonly #output: Output;
  readonly #owner: LinkOwner;
  readonly #sent = new Queue<Sent>();
  #unsent: Uint8Array[] = [];
  #entries: Entry[] = [];
  #passing: Message[] = [];
  #lastWords: Message[] = [];
  #isPassing = false;

  constructor(backend: Backend, output: Output, owner: LinkOwner) {
    this.backend = backend;
    this.#writer = new BatchWriter(backend.server);
    this.#output = output;
    this.#owner = owner;
  }

  /** Whether the program has been given the answer to all that was sent. */
  get isIdle(): boolean {
    return this.#sent.first === undefined && !this.#isPassing;
  }

  get current(): Step | undefined {
    return this.#sent.first?.step;
  }

  /** Nothing goes out before `flush`. With `onHidden`, the step is ours, and the program sees nothing of it. */
  send(step: Step, onHidden?: OnHidden): void {
    const { kind, messages, call, copiesBegun = 0 } = step;
    for (const { bytes } of messages) this.#unsent.push(bytes);
    if (kind === "flush" || kind === "other") return;
    this.isInBatch = kind === "extended" || kind === "close";
    const awaited = messages.filter(({ type }) => IS_ANSWERED.has(type)).length;
    const sent = {
      step,
      onHidden,
      awaited,
      isParsed: false,
      isDescribed: false,
      hasFailed: false,
      repeatedCopies: copiesBegun,
    };
    if (this.ending) {
      onHidden?.(undefined);
      void call?.log(this.ending.lastWords, this.ending.failure);
    } else if (this.skips && kind !== "sync" && !this.#sent.first) {
      step.isDone = true;
      onHidden?.(undefined);
      void call?.log([], "end", SKIPPED);
    } else this.#sent.push(sent);
  }

  flush(more = NO_BYTES): void {
    this.#writer.write(concatBytes([...this.#unsent.splice(0), ...(more.length > 0 ? [more] : [])]));
  }

  room(): Promise<void> {
    return this.#writer.room();
  }

  async end(like: Failure | undefined): Promise<void> {
    await this.#writer.flushed();
    this.backend.server.end(like);
  }

  /** Resolves when the server's side has ended, and every call that was under way has been told so. */
  async run(): Promise<void> {
    const [{ server }, splitter] = [this.backend, new MessageSplitter()];
    for (await server.ready(); server.hasInput; await server.ready()) {
      this.#isPassing = true;
      const wasBroken = splitter.broken;
      for (const message of splitter.push(server.take())) this.#take(message);
      await this.#log();
      if (splitter.broken && !wasBroken) this.#owner.onUnreadable();
      this.#output.flush(bytesOfAll(this.#passing.splice(0)));
      if (splitter.broken) this.#output.flush(splitter.rest());
      this.#isPassing = false;
      this.#owner.onProgress();
      await this.#output.room();
    }
    const failure = server.ending ?? CLOSED;
    this.ending = { failure, lastWords: this.#lastWords };
    for (const { step, onHidden } of this.#sent.drain()) {
      onHidden?.(undefined);
      await (step.call ?? step.joined?.call)?.log(this.#lastWords, failure);
    }
    this.#output.flush(splitter.rest());
  }

  async #log(): Promise<void> {
    for (const entry of this.#entries.splice(0)) {
      if (typeof entry === "function") await entry();
      else await entry.call.log(entry.messages, entry.ends ? "end" : undefined);
    }
  }

  #take(message: Message): void {
    while (this.#sent.first && isIgnoredSync(this.#sent.first.step)) this.#sent.shift();
    const [{ type }, sent] = [message, this.#sent.first];
    if (type === SERVER.ready) this.#noteStatus(message, sent);
    if (type === SERVER.notification) {
      this.#passing.push(message);
      this.#entries.push(() => this.#owner.hear(message, sent?.step.call));
    } else if (sent) this.#takeFor(sent, message);
    else {
      this.#passing.push(message);
      if (type === SERVER.error) this.#lastWords = [message];
    }
  }

  #takeFor(sent: Sent, message: Message): void {
    const [{ step, onHidden }, { type }] = [sent, message];
    const isExtended = step.kind === "extended" || step.kind === "close";
    if (type === SERVER.error && onHidden?.(message)) {
      this.#sent.shift();
      this.#take(message);
      return;
    }
    if (type === SERVER.error) sent.repeatedCopies = 0;
    if (sent.repeatedCopies > 0) sent.repeatedCopies -= Number(type === SERVER.copyIn);
    else if (!onHidden) this.#pass(sent, message);
    sent.isParsed ||= type === SERVER.parseComplete;
    if (type === SERVER.error) {
      sent.hasFailed = true;
      if (isExtended) this.skips = true;
      step.undo?.(sent.isParsed);
    }
    const isAnswer = type !== SERVER.dataRow && (ACKNOWLEDGES.has(type) || DESCRIBES.has(type) || COMPLETES.has(type));
    if (isExtended ? type === SERVER.error || (isAnswer && --sent.awaited === 0) : type === SERVER.ready)
      this.#finish(sent);
  }

  /** A call's answer begins with all that is known of its statement, and leaves out what only this connection needed. */
  #pass(sent: Sent, message: Message): void {
    const [{ step }, { type }] = [sent, message];
    this.#passing.push(message);
    if (type === SERVER.ready || ACKNOWLEDGES.has(type)) return;
    if (step.kind === "extended" && step.statement) {
      if (type === SERVER.parameterDescription) step.statement.parameterTypes = message;
      else if (DESCRIBES.has(type)) {
        step.statement.description = message;
        // A step may describe both its statement and its portal, and then the portal comes last.
        const isOfPortal =
          step.messages.findLast((sent) => sent.type === CLIENT.describe)?.bytes[HEAD_BYTES] === "P".charCodeAt(0);
        step.statement.describedAs = isOfPortal ? step.portal?.binding.resultFormats : [];
      }
      if (type === SERVER.parameterDescription || DESCRIBES.has(type)) return;
      if (type !== SERVER.notice) this.#describe(sent);
    }
    if (type === SERVER.copyIn) step.copiesBegun = (step.copiesBegun ?? 0) + 1;
    const entry = this.#entryFor(step.call ?? step.joined?.call);
    if (entry) entry.messages.push(message);
    else if (type === SERVER.error) this.#lastWords = [message];
  }

  #describe(sent: Sent): void {
    if (!sent.isDescribed) this.#entryFor(sent.step.call)?.messages.push(...descriptionsOf(sent.step));
    sent.isDescribed = true;
  }

  #entryFor(call: OpenCall | undefined): Exclude<Entry, () => unknown> | undefined {
    if (!call?.isLive) return undefined;
    const last = this.#entries.at(-1);
    if (typeof last === "object" && last.call === call) return last;
    const entry = { call, messages: [] };
    this.#entries.push(entry);
    return entry;
  }

  #finish(sent: Sent): void {
    const { step, onHidden, hasFailed } = sent;
    this.#sent.shift();
    step.isDone = true;
    if (!hasFailed) onHidden?.(undefined);
    if (step.kind === "extended") this.#describe(sent);
    const waitsForSync = step.kind === "extended" && step.joined && !hasFailed && !isIgnoredSync(step.joined);
    const ended = waitsForSync ? undefined : step.call ? step : step.joined;
    const entry = this.#entryFor(ended?.call);
    if (entry) entry.ends = true;
    if (ended && entry && !ended.call?.hasAnswered)
      this.#entries.push(() => this.#owner.onDone(ended, !ended.call?.outcome.error));
    for (let next = this.#sent.first; this.skips && next && next.step.kind !== "sync"; next = this.#sent.first) {
      const { call } = next.step;
      this.#sent.shift();
      next.step.isDone = true;
      next.onHidden?.(undefined);
      if (call) this.#entries.push(() => call.log([], "end", SKIPPED));
    }
  }

  #noteStatus(ready: Message, sent: Sent | undefined): void {
    const letter = String.fromCharCode(fieldsOf(ready).byte());
    const status = letter === "T" || letter === "E" ? letter : "I";
    this.status = status;
    this.skips = false;
    if (!sent?.onHidden) this.#entries.push(() => this.#owner.onReady(status));
  }
}
