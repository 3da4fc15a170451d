import { concatBytes } from "../../../model/bytes.ts";
import type { Part } from "../../../model/exchange.ts";
import type { Failure } from "../../../model/failure.ts";
import { Queue } from "../../../model/queue.ts";
import { RespError, RespScanner } from "../../../wire/redis/scanner.ts";
import { isError, parseValues, type Value } from "../../../wire/redis/values.ts";
import { subscriptionOf } from "../command-table.ts";
import { UNREAD } from "../head.ts";
import type { Command } from "./command.ts";
import { Listeners } from "./listeners.ts";

/** How much of a value is waited for, where its first items tell whose it is. */
const LOOK_AHEAD = 16 * 1024;
const END: Part = { kind: "end" };

/** Takes the bytes of one value. */
export type Receiver = (bytes: Uint8Array, isLast: boolean) => Promise<void>;

interface Awaited {
  readonly command: Command;
  /** Set where the program has had its reply already. It is told of an error. */
  readonly onMuted: ((error: string | undefined) => void) | undefined;
  /** A subscription's reply is one confirmation for each channel. */
  readonly confirmations: Uint8Array[];
}

/** Hands what a server sends to the calls that it is meant for, one piece at a time, so that its order is kept. */
export class ServerReplies {
  readonly #scanner = new RespScanner();
  readonly #awaited = new Queue<Awaited>();
  readonly #listeners = new Listeners();
  readonly #unclaimed: () => Receiver;
  #receiver: Receiver | undefined;
  /** The start of a value that has no receiver yet. */
  #held: Uint8Array[] = [];
  #heldText = "";
  #resp = "2";
  #isUnreadable = false;

  /** `unclaimed` gives the way to the program for what belongs to no call. */
  constructor(unclaimed: () => Receiver) {
    this.#unclaimed = unclaimed;
  }

  /** Call it as each command is sent. */
  expect(command: Command, onMuted?: Awaited["onMuted"]): void {
    if (command.expects !== "nothing" && !this.#isUnreadable)
      this.#awaited.push({ command, onMuted, confirmations: [] });
    else if (onMuted) onMuted(undefined);
    else void command.fromServer.put([command.expects === "nothing" ? END : { kind: "end", trailers: [UNREAD] }]);
  }

  /** `text` is the bytes as byte text. */
  async take(bytes: Uint8Array, text: string): Promise<void> {
    for (let at = 0; at < bytes.length; ) {
      const isBetweenValues = !this.#receiver && this.#held.length === 0;
      if (isBetweenValues && this.#awaited.first?.command.expects === "everything") await this.#stopReading();
      if (this.#isUnreadable)
        return this.#unclaimed()(concatBytes([...this.#held.splice(0), bytes.subarray(at)]), true);
      try {
        const end = this.#scanner.scan(text, at);
        await this.#deliver(bytes.subarray(at, end), text.slice(at, end), end !== undefined);
        at = end ?? bytes.length;
      } catch (error) {
        if (!(error instanceof RespError)) throw error;
        await this.#stopReading();
      }
    }
  }

  /** The connection to the server has ended. */
  async fail(failure: Failure): Promise<void> {
    await this.#endAll({ ...failure, kind: "failure" }, failure.message);
  }

  async #stopReading(): Promise<void> {
    this.#isUnreadable = true;
    await this.#receiver?.(new Uint8Array(0), true);
    await this.#endAll({ kind: "end", trailers: [UNREAD] }, "its reply can't be read");
  }

  async #endAll(last: Part, why: string): Promise<void> {
    const awaited = [...this.#awaited.drain()];
    for (const { onMuted } of awaited) onMuted?.(why);
    const commands = [
      ...awaited.flatMap(({ command, onMuted }) => (onMuted ? [] : [command])),
      ...this.#listeners.clear(),
    ];
    await Promise.all(commands.map(({ fromServer }) => fromServer.put([last])));
  }

  async #deliver(bytes: Uint8Array, text: string, isLast: boolean): Promise<void> {
    let piece = bytes;
    if (!this.#receiver) {
      const start = this.#heldText + text;
      const { command, onMuted } = this.#awaited.first ?? {};
      const isPlain = command && !onMuted && this.#listeners.isEmpty && !start.startsWith(">");
      const needsLook = !isPlain || command.listens || /SUBSCRIBE$|^(?:HELLO|RESET)$/.test(command.name);
      if (needsLook && !isLast && start.length < LOOK_AHEAD) {
        this.#held.push(bytes);
        this.#heldText = start;
        return;
      }
      const [value = { type: start.charAt(0), text: "" }] = needsLook ? parseValues(start.slice(0, LOOK_AHEAD)) : [];
      this.#receiver = this.#receiverOf(value);
      piece = concatBytes([...this.#held.splice(0), bytes]);
      this.#heldText = "";
    }
    const receiver = this.#receiver;
    if (isLast) this.#receiver = undefined;
    await receiver(piece, isLast);
  }

  #receiverOf(value: Value): Receiver {
    const awaited = this.#awaited.first;
    const kind = value.items?.[0]?.text.toUpperCase() ?? "";
    const subscription = subscriptionOf(kind);
    if (awaited && subscription && kind === awaited.command.name) return this.#confirming(awaited, subscription, value);
    if (awaited && !this.#listeners.isNews(value, this.#resp)) return this.#replying(awaited, value);
    const listener = this.#listeners.isNews(value, this.#resp) ? this.#listeners.listenerOf(value) : undefined;
    return listener ? (bytes) => listener.fromServer.put([{ kind: "data", bytes }]) : this.#unclaimed();
  }

  #replying({ command, onMuted }: Awaited, value: Value): Receiver {
    const hasRun = !isError(value) && !command.isQueued;
    const goesOn = hasRun && command.listens;
    return async (bytes, isLast) => {
      const data: Part = { kind: "data", bytes };
      if (!isLast) return onMuted ? undefined : command.fromServer.put([data]);
      const isWhole = !this.#isUnreadable;
      if (isWhole) this.#awaited.shift();
      for (const ended of isWhole && hasRun ? this.#afterRunning(command, value) : [])
        await ended.fromServer.put([END]);
      if (onMuted) onMuted(isError(value) ? value.text : undefined);
      else if (isWhole) await command.fromServer.put(goesOn ? [data] : [data, END]);
    };
  }

  /** Returns the listeners that the command has ended. */
  #afterRunning(command: Command, reply: Value): Command[] {
    const { name } = command;
    if (name === "HELLO" || name === "RESET") this.#resp = reply.type === "%" ? "3" : "2";
    if (name === "RESET") return this.#listeners.clear();
    if (name !== "MONITOR" && name !== "CLIENT TRACKING") return [];
    const ended = this.#listeners.assign(name, "", command.listens ? command : undefined);
    return ended ? [ended] : [];
  }

  #confirming(awaited: Awaited, { family, adds }: { family: string; adds: boolean }, { items = [] }: Value): Receiver {
    const { command, onMuted, confirmations } = awaited;
    const pieces: Uint8Array[] = [];
    return async (bytes, isLast) => {
      pieces.push(bytes);
      if (!isLast || this.#isUnreadable) return;
      confirmations.push(concatBytes(pieces));
      const ended = this.#listeners.assign(family, items[1]?.text ?? "", adds ? command : undefined);
      await ended?.fromServer.put([END]);
      const named = command.words.length - 1;
      if (named > 0 ? confirmations.length < named : this.#listeners.has(family)) return;
      this.#awaited.shift();
      const data: Part = { kind: "data", bytes: concatBytes(confirmations) };
      if (onMuted) onMuted(undefined);
      else await command.fromServer.put(adds ? [data] : [data, END]);
    };
  }
}
