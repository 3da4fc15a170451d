import { encodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Channel } from "../../../model/exchange.ts";
import type { Failure } from "../../../model/failure.ts";
import type { Header } from "../../../model/http.ts";
import { bytesOfAll, type Message } from "../../../wire/postgres/messages.ts";
import { readNotification } from "../../../wire/postgres/rows.ts";
import { readable } from "../../../wire/postgres/values.ts";
import type { Serving } from "../../wire-format.ts";
import { header } from "../head.ts";
import { requestMessages, statementsIn } from "../request.ts";
import { OpenCall } from "./open-call.ts";
import type { Output } from "./output.ts";
import type { Step } from "./step.ts";

export interface ListenersOwner {
  headFor(headers: readonly Header[]): ByteCallHead;
  /** Resolves once the real server has the connection's state, and so is listening. */
  goLive(): Promise<void>;
  breakOff(failure: Failure): void;
}

/** A connection's subscriptions. Each is a call from its LISTEN to its UNLISTEN, and its notifications are the answer. */
export class Listeners {
  readonly #serving: Serving;
  readonly #output: Output;
  readonly #owner: ListenersOwner;
  readonly #calls = new Map<string, OpenCall>();

  constructor(serving: Serving, output: Output, owner: ListenersOwner) {
    this.#serving = serving;
    this.#output = output;
    this.#owner = owner;
  }

  /** For a step that has succeeded. */
  follow({ asks }: Step): void {
    for (const { action } of asks?.kind === "statement" ? statementsIn(asks.request) : []) {
      if (action.kind === "listen" && !this.#calls.has(action.name)) this.#open(action.name);
      else if (action.kind === "discard-all") this.endAll();
      else if (action.kind === "unlisten") {
        if (action.name === undefined) this.endAll();
        else this.#end(action.name);
      }
    }
  }

  /** A channel that no plain LISTEN named is kept with the call that is under way, or else gets a call now. */
  hear(notification: Message, current: OpenCall | undefined): Promise<void> {
    const channel = readable(readNotification(notification).channel);
    return (this.#calls.get(channel) ?? current ?? this.#open(channel)).log([notification]);
  }

  /** With a `failure`, the server has broken the connection. */
  endAll(lastWords: readonly Message[] = [], failure?: Failure): void {
    for (const channel of [...this.#calls.keys()]) this.#end(channel, lastWords, failure);
  }

  #end(channel: string, lastWords: readonly Message[] = [], failure?: Failure): void {
    const call = this.#calls.get(channel);
    this.#calls.delete(channel);
    if (call?.isLive) void call.log(lastWords, failure ?? "end");
    else call?.abandon({ reason: "closed", message: "the program stopped listening" });
  }

  #open(channel: string): OpenCall {
    const call: OpenCall = new OpenCall({
      room: () => this.#output.room(),
      onChange: () => {
        if (call.isLive) void this.#owner.goLive();
        if (call.hasHeld) this.#output.flush(bytesOfAll(call.take()));
        if (call.failure) this.#owner.breakOff(call.failure);
      },
    });
    this.#calls.set(channel, call);
    const sql = encodeUtf8(`LISTEN "${channel.replaceAll('"', '""')}"`);
    const head = this.#owner.headFor([["command", "NOTIFICATIONS"], header("table", channel)]);
    const resume = (): Promise<Channel> => {
      const server = call.goLive([]);
      return this.#owner.goLive().then(() => server);
    };
    call.open(this.#serving, head, bytesOfAll(requestMessages({ sql })), { resume, isResumable: () => true });
    return call;
  }
}
