import { viewOf } from "../../../model/bytes.ts";
import type { Failure } from "../../../model/failure.ts";
import { CLOSED } from "../../../model/failure.ts";
import type { Header } from "../../../model/http.ts";
import { deferred } from "../../../model/waiting.ts";
import type { Peer } from "../../../wire/peer.ts";
import { cString, message } from "../../../wire/postgres/fields.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { bytesOfAll, CLIENT, type Message, MessageSplitter, OF_A_COPY } from "../../../wire/postgres/messages.ts";
import type { TransactionStatus } from "../../../wire/postgres/server-messages.ts";
import type { Route, Serving } from "../../wire-format.ts";
import { headFor } from "../head.ts";
import type { Opened } from "../opening/open-connection.ts";
import { refusalMessage } from "../refusal.ts";
import { requestBytes } from "../request.ts";
import { allowCancelling, type Cancellable } from "./cancel.ts";
import { Dispatcher } from "./dispatcher.ts";
import { Listeners } from "./listeners.ts";
import { Objections } from "./objections.ts";
import { OpenCall } from "./open-call.ts";
import { Output } from "./output.ts";
import type { ServerLink } from "./server-link.ts";
import { SessionState } from "./session-state.ts";
import type { Step } from "./step.ts";
import { StepReader } from "./step-reader.ts";

const WITHHELD = message(CLIENT.copyFail, cString("codeinstances: the data holds a placeholder for a credential"));

/** A program's connection from its first ReadyForQuery on. It reads the program's messages, and makes calls of them. */
export class Connection implements Cancellable {
  readonly #program: Peer;
  readonly #route: Route;
  readonly #serving: Serving;
  readonly #opened: Opened;
  /** The process id that the program was told, by which libpq knows the connection. */
  readonly #backendId: string | undefined;
  readonly #session: SessionState;
  readonly #reader: StepReader;
  readonly #output: Output;
  readonly #dispatcher: Dispatcher;
  readonly #listeners: Listeners;
  readonly #objections = new Objections();
  readonly #unopened: Step[] = [];
  readonly #unanswered = new Set<OpenCall>();
  readonly #over = deferred();
  /** The COPY whose data the program is sending, and how many times it has still to end that data. */
  #copy: { readonly step: Step; remaining: number } | undefined;
  #isUnreadable = false;
  #hasTerminated = false;

  constructor(program: Peer, packet: StartUpPacket, opened: Opened, route: Route, serving: Serving) {
    this.#program = program;
    this.#route = route;
    this.#serving = serving;
    this.#opened = opened;
    const { cancelKey } = opened;
    this.#backendId = cancelKey && cancelKey.length >= 4 ? String(viewOf(cancelKey).getInt32(0)) : undefined;
    this.#session = new SessionState(packet.parameters);
    this.#reader = new StepReader(this.#session, (step) => this.#add(step));
    this.#output = new Output(program);
    this.#listeners = new Listeners(serving, this.#output, {
      headFor: (headers) => headFor(route, "notifications", [...this.identity, ...headers]),
      goLive: () => this.#dispatcher.goLive(),
      breakOff: (failure) => this.#end(failure),
    });
    this.#dispatcher = new Dispatcher(opened, this.#output, {
      hear: (notification, call) => this.#listeners.hear(notification, call),
      onDone: (step, succeeded) => succeeded && this.#listeners.follow(step),
      onReady: (status) => this.#onReady(status),
      onUnreadable: () => void serving.passUnread(route.endpoint),
      onServerEnd: (link) => this.#onServerEnd(link),
      breakOff: (failure) => this.#end(failure),
    });
  }

  get identity(): readonly Header[] {
    return this.#session.identity;
  }

  get current(): Step | undefined {
    return this.#dispatcher.current;
  }

  get serverKey(): Uint8Array | undefined {
    return this.#dispatcher.link?.backend.cancelKey;
  }

  async serve(): Promise<void> {
    const forget = allowCancelling(this.#opened.cancelKey, this);
    try {
      await Promise.race([this.#readProgram(), this.#over.promise]);
      // A program that has said goodbye may have stopped sending, and still be reading.
      if (this.#hasTerminated && this.#program.ending?.reason === "closed") await this.#over.promise;
    } finally {
      forget();
      this.#end(this.#program.ending);
    }
  }

  async #readProgram(): Promise<void> {
    const [program, splitter] = [this.#program, new MessageSplitter()];
    let offset = program.position;
    for (await program.ready(); program.hasInput; await program.ready()) {
      if (this.#isUnreadable) this.#dispatcher.link?.flush(program.take());
      else {
        const messages = splitter.push(program.take());
        for (const one of messages) {
          one.offset = offset;
          offset += one.bytes.length;
        }
        const unread = await this.#read(messages);
        if (unread.length > 0 || splitter.broken) this.#passUnread([bytesOfAll(unread), splitter.rest()]);
      }
      await this.#dispatcher.link?.room();
    }
  }

  /** Gives the messages from the first that can't be read. */
  async #read(messages: readonly Message[]): Promise<readonly Message[]> {
    for (let at = 0; at < messages.length; ) {
      const first = messages[at];
      if (this.#copy?.step.call?.hasAnswered) this.#copy = undefined;
      if (first && this.#copy && OF_A_COPY.has(first.type)) {
        let end = at + 1;
        while (messages[end - 1]?.type === CLIENT.copyData && OF_A_COPY.has(messages[end]?.type ?? "")) end++;
        await this.#sendCopy(this.#copy, messages.slice(at, end));
        at = end;
      } else if (first && this.#reader.read(first)) at++;
      else return messages.slice(at);
    }
    this.#openCalls();
    return [];
  }

  #sendCopy(copy: { readonly step: Step; remaining: number }, messages: readonly Message[]): Promise<void> | undefined {
    this.#openCalls();
    if (messages.at(-1)?.type !== CLIENT.copyData) copy.remaining--;
    if (copy.remaining === 0) this.#copy = undefined;
    return copy.step.call?.send(messages, copy.remaining === 0);
  }

  #add(step: Step): void {
    if (step.kind === "sync") step.during = this.#copy?.step;
    this.#hasTerminated ||= step.messages[0]?.type === CLIENT.terminate;
    this.#dispatcher.add(step);
    if (!step.asks) return;
    const call = new OpenCall({
      onChange: () => this.#dispatcher.advance(),
      room: () => this.#output.room(),
      sendCopy: (bytes) => this.#dispatcher.sendCopy(step, bytes ?? WITHHELD.bytes),
      onOver: () => this.#unanswered.delete(call),
    });
    step.call = call;
    this.#unopened.push(step);
    this.#unanswered.add(call);
    if (step.asks.copies > 0) this.#copy = { step, remaining: step.asks.copies };
  }

  /** Waits until all that came together has been read, so that a statement and its Sync go out in one write. */
  #openCalls(): void {
    for (const step of this.#unopened.splice(0)) {
      if (!step.asks) continue;
      const { kind, headers, request, copies } = step.asks;
      const objection = this.#objections.to(step);
      const [first] = step.messages;
      step.call?.open(
        this.#serving,
        headFor(this.#route, kind, headers),
        requestBytes(request),
        { objection, sender: { offset: first?.offset, serversName: this.#backendId } },
        copies > 0,
      );
    }
    this.#dispatcher.advance();
  }

  #passUnread(pieces: readonly Uint8Array[]): void {
    this.#reader.endStep();
    this.#openCalls();
    const { link } = this.#dispatcher;
    this.#isUnreadable = true;
    if (this.#serving.passUnread(this.#route.endpoint) && link) for (const bytes of pieces) link.flush(bytes);
    else {
      this.#output.add(refusalMessage("the program sent a message that isn't PostgreSQL's", "FATAL"));
      this.#end(undefined);
    }
  }

  #onReady(status: TransactionStatus): void {
    if (this.#dispatcher.current || !this.#reader.isBetweenSteps) return;
    this.#session.settle(status);
    if (status === "I") this.#reader.forgetPortals();
  }

  /**
   * A client such as libpq notices that the server has gone only when it sends its next statement. That statement is
   * still read, so that a replay can fail it in the same way.
   */
  #onServerEnd({ ending }: ServerLink): void {
    const { failure = CLOSED, lastWords = [] } = ending ?? {};
    if (!this.#hasTerminated) this.#listeners.endAll(lastWords, failure);
    if (this.#hasTerminated || failure.reason !== "closed") this.#end(failure);
    else void this.#output.end(undefined, true);
  }

  #end(like: Failure | undefined): void {
    for (const call of this.#unanswered) call.abandon(like ?? CLOSED);
    this.#listeners.endAll();
    this.#dispatcher.stop(like);
    void this.#output.end(like).then(this.#over.resolve);
  }
}
