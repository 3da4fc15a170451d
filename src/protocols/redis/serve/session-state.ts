import { leavesCalls, subscriptionOf } from "../command-table.ts";
import type { Facts } from "../head.ts";
import { Command } from "./command.ts";
import { Transaction } from "./transaction.ts";

/** These run at once, even inside `MULTI`. */
const NEVER_QUEUED = /^(?:EXEC|DISCARD|MULTI|WATCH|QUIT|RESET)$/;
/** Inside `MULTI`, these change how many replies come, in ways that `EXEC`'s reply doesn't announce. */
const CHANGES_REPLIES = /SUBSCRIBE$|^(?:MONITOR|CLIENT REPLY|HELLO)$/;

/**
 * What a connection's commands have set. A pipeline doesn't wait for replies, so each command is taken to succeed as it
 * is sent. That gives the commands behind it the same facts in every run, however soon the reply comes.
 */
export class SessionState {
  /** The latest command that sent a password. */
  login: Command | undefined;
  transaction = new Transaction();
  readonly #settings = { database: "0", resp: "2" };
  #replies: "ON" | "OFF" | "SKIP" = "ON";
  readonly #channels = new Map<string, Set<string>>();

  /** Takes in the next command, and gives the facts under which the server will run it. */
  enter(command: Command): Facts {
    const { name } = command;
    const isQueued = this.transaction.isOpen && !NEVER_QUEUED.test(name);
    const isSilent = this.#isSilent(command);
    const isUnreadable = leavesCalls(name) || (isQueued && CHANGES_REPLIES.test(name));
    command.isQueued = isQueued;
    if (isUnreadable || ((isSilent || !command.bytes) && /SUBSCRIBE$|^MONITOR$/.test(name)))
      command.expects = "everything";
    else if (isSilent) command.expects = "nothing";
    const { database, resp } = this.#settings;
    const isSubscriber = name === "PING" && resp === "2" && [...this.#channels.values()].some(({ size }) => size > 0);
    const reply = isSilent ? "none" : isSubscriber ? "subscriber" : undefined;
    this.transaction.enter(command);
    if (!isQueued) this.#run(command);
    return { command: name, database, resp, isQueued, reply };
  }

  #isSilent({ name, words }: Command): boolean {
    const before = this.#replies;
    const asked = name === "CLIENT REPLY" && words.length === 3 ? words[2]?.toUpperCase() : undefined;
    if (asked === "ON" || asked === "OFF") this.#replies = asked;
    else if (name === "RESET") this.#replies = "ON";
    else if (before !== "OFF") this.#replies = asked === "SKIP" ? asked : "ON";
    // `RESET` ends `OFF` before it replies, but is skipped like any other command.
    return asked !== "ON" && (this.#replies !== "ON" || before === "SKIP");
  }

  #run(command: Command): void {
    const { name, words, context } = command;
    if (name === "AUTH" || (name === "HELLO" && words.some((word) => /^AUTH$/i.test(word)))) this.login = command;
    if (name === "HELLO") this.#assume(command, "resp", words[1]);
    else if (name === "SELECT") this.#assume(command, "database", words[1]);
    else if (name === "EXEC")
      this.#assume(command, "database", context.findLast((one) => one.name === "SELECT")?.words[1]);
    else if (name === "RESET") {
      Object.assign(this.#settings, { database: "0", resp: "2" });
      this.login = undefined;
      this.#channels.clear();
    } else this.#subscribe(command);
  }

  #assume(command: Command, setting: "database" | "resp", value: string | undefined): void {
    if (value === undefined || !/^\d{1,10}$/.test(value)) return;
    const before = this.#settings[setting];
    this.#settings[setting] = value;
    command.undo = () => {
      if (this.#settings[setting] === value) this.#settings[setting] = before;
    };
  }

  #subscribe(command: Command): void {
    const subscription = subscriptionOf(command.name);
    if (!subscription) return;
    const { family, adds } = subscription;
    const channels = this.#channels.get(family) ?? new Set();
    this.#channels.set(family, channels);
    const named = command.words.slice(1);
    if (adds) {
      const added = named.filter((channel) => !channels.has(channel));
      for (const channel of added) channels.add(channel);
      command.undo = () => {
        for (const channel of added) channels.delete(channel);
      };
    } else if (named.length === 0) {
      // Its reply names the channels, so it must come from a connection that had the same ones.
      if (channels.size > 0) command.context = [Command.of(`${family}SUBSCRIBE`, ...channels)];
      channels.clear();
    } else for (const channel of named) channels.delete(channel);
  }
}
