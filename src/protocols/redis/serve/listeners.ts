import type { Value } from "../../../wire/redis/values.ts";
import { subscriptionOf } from "../command-table.ts";
import type { Command } from "./command.ts";

const MESSAGE = /^([ps]?)message$/;
const MONITORED = /^\d+\.\d+ \[/;

/** The calls on one connection that stay open for what the server says unasked, each with the topics that it hears. */
export class Listeners {
  /** A topic is a family and a channel, or the name of a command that has none. */
  readonly #byTopic = new Map<string, Command>();
  readonly #topicCounts = new Map<Command, number>();
  readonly #familySizes = new Map<string, number>();

  get isEmpty(): boolean {
    return this.#byTopic.size === 0;
  }

  has(family: string): boolean {
    return (this.#familySizes.get(family) ?? 0) > 0;
  }

  /** Gives a topic to a call, or to none. Returns the call that had it, if that is left with nothing to hear. */
  assign(family: string, channel: string, listener: Command | undefined): Command | undefined {
    const topic = `${family} ${channel}`;
    const before = this.#byTopic.get(topic);
    if (listener) this.#byTopic.set(topic, listener);
    else this.#byTopic.delete(topic);
    count(this.#familySizes, family, Number(listener !== undefined) - Number(before !== undefined));
    if (listener) count(this.#topicCounts, listener, 1);
    return before && count(this.#topicCounts, before, -1) === 0 ? before : undefined;
  }

  /** Forgets them all, and returns them. */
  clear(): Command[] {
    const all = [...this.#topicCounts.keys()];
    for (const map of [this.#byTopic, this.#topicCounts, this.#familySizes]) map.clear();
    return all;
  }

  /** Whether the server sent a value unasked, as it does a message. In RESP2 a subscriber can't send commands, so an array's first word tells. */
  isNews({ type, text, items }: Value, resp: string): boolean {
    if (type === "+") return this.has("MONITOR") && MONITORED.test(text);
    const isSubscriber = resp === "2" && ["", "P", "S"].some((family) => this.has(family));
    const kind = items?.[0]?.text ?? "";
    return type === ">" || (isSubscriber && (MESSAGE.test(kind) || subscriptionOf(kind) !== undefined));
  }

  /** The call that some news belongs to. */
  listenerOf({ type, items: [kind, channel] = [] }: Value): Command | undefined {
    const family = MESSAGE.exec(kind?.text ?? "")?.[1]?.toUpperCase();
    const topic =
      family === undefined ? (type === "+" ? "MONITOR " : "CLIENT TRACKING ") : `${family} ${channel?.text}`;
    return this.#byTopic.get(topic) ?? this.#byTopic.values().next().value;
  }
}

function count<Key>(counts: Map<Key, number>, key: Key, change: number): number {
  const sum = (counts.get(key) ?? 0) + change;
  if (sum === 0) counts.delete(key);
  else counts.set(key, sum);
  return sum;
}
