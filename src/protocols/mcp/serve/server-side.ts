import { askedKeys, keysEchoedBy } from "../../../match/rpc-ids.ts";
import type { Channel, FailurePart, Part } from "../../../model/exchange.ts";
import type { RpcLine, RpcMessage } from "../../../wire/json-rpc-lines.ts";
import { Mailbox } from "../../mailbox.ts";
import { cancelledId, idOf, isAnswer, isRequest, LISTEN, methodOf } from "../messages.ts";

/** A line that the real server has been sent, and hasn't answered in full. */
interface Pending {
  readonly line: RpcLine;
  readonly isOurs: boolean;
  readonly answers: Mailbox;
  /** The ids that are still to be answered. */
  readonly awaited: Set<string>;
  /** The keys by which the server's messages name it. */
  readonly keys: readonly string[];
  /** The server has since written something that isn't JSON-RPC. */
  unreadable?: boolean;
}

const END: Part = { kind: "end" };
const UNANSWERED: FailurePart = { kind: "failure", reason: "closed", message: "the server ended before it answered" };
const UNREADABLE: FailurePart = {
  kind: "failure",
  reason: "protocol",
  message: "the server gave no answer in JSON-RPC",
};
const ABANDONED: FailurePart = {
  kind: "failure",
  reason: "closed",
  message: "the server ended before it was answered",
};

/** The real server's end of its calls. It finds the call that each of the server's lines belongs to. */
export class ServerSide {
  readonly #pending = new Set<Pending>();
  readonly #pendingByKey = new Map<string, Pending[]>();
  /** The ids of the requests that the server has made, until the program has been given them. */
  readonly #asked = new Set<string>();
  readonly #questions = new Set<Mailbox>();
  #hasAnswered = false;
  #ended = false;

  /** The call for a line that the server is about to get. One of our own is never given what is meant for the program. */
  expect(line: RpcLine, isOurs: boolean): Channel {
    const requests = line.messages.filter(isRequest);
    const keys = requests.flatMap(askedKeys);
    const pending: Pending = { line, isOurs, keys, answers: new Mailbox(), awaited: new Set(requests.map(idOf)) };
    if (requests.length === 0) void pending.answers.end([END]);
    else if (this.#ended) void pending.answers.end([UNANSWERED]);
    else {
      this.#pending.add(pending);
      for (const key of keys) if (!this.#pendingByKey.get(key)?.push(pending)) this.#pendingByKey.set(key, [pending]);
    }
    return {
      read: () => pending.answers.read(),
      write: async (parts) => void (parts.some(({ kind }) => kind === "failure") && this.#finish(pending, [])),
    };
  }

  /** Whether a request came from the real server. Ask once for each. */
  hasAsked({ messages }: RpcLine): boolean {
    return messages.filter(isRequest).every((request) => this.#asked.delete(idOf(request)));
  }

  /** The call for a request of the server's. It lasts until the program has answered, or the server has ended. */
  awaitAnswer(first: readonly Part[]): Channel {
    const closing = new Mailbox();
    const write = async (parts: readonly Part[]): Promise<void> => {
      const last = parts.find(({ kind }) => kind !== "data");
      if (last && this.#questions.delete(closing)) void closing.end(last.kind === "end" ? [END] : []);
    };
    if (this.#ended) void closing.end([ABANDONED]);
    else this.#questions.add(closing);
    void write(first);
    return { read: () => closing.read(), write };
  }

  /** Passes a line of the server's to its call, or else to `otherwise`. Resolves when the program has it. */
  async route(line: RpcLine, otherwise: () => Promise<void>): Promise<void> {
    for (const request of line.messages.filter(isRequest)) this.#asked.add(idOf(request));
    this.#hasAnswered ||= line.messages.some(isAnswer);
    const owners = line.messages.map((message) => this.#ownerOf(message));
    for (const [at, message] of line.messages.entries())
      if (isAnswer(message)) owners[at]?.awaited.delete(idOf(message));
    const [owner, data] = [
      new Set(owners).size === 1 ? owners[0] : undefined,
      { kind: "data", bytes: line.bytes } as const,
    ];
    if (owner) return owner.awaited.size > 0 ? owner.answers.put([data]) : this.#finish(owner, [data, END]);
    await otherwise();
    // One batch may answer requests that were made apart.
    for (const other of new Set(owners)) if (other?.awaited.size === 0) await this.#finish(other, [END]);
  }

  noteUnreadable(): void {
    for (const pending of this.#pending) pending.unreadable = true;
  }

  /** The server has ended, and so have the calls that were waiting. One that never answered may have been no server. */
  async end(): Promise<void> {
    this.#ended = true;
    for (const pending of this.#pending)
      await this.#finish(pending, [pending.unreadable || !this.#hasAnswered ? UNREADABLE : UNANSWERED]);
    for (const closing of this.#questions) await closing.end([ABANDONED]);
  }

  /**
   * An answer, a report of progress and a subscription's news name their request. A log line or a request of the server's
   * doesn't, and is taken for part of a call only if no other is under way. A ping is never that call, since a replay may
   * repeat it or leave it out.
   */
  #ownerOf(message: RpcMessage): Pending | undefined {
    const keys = keysEchoedBy(message);
    if (keys.length > 0 || isAnswer(message)) return keys.map((key) => this.#pendingByKey.get(key)?.[0]).find(Boolean);
    const is = ({ line }: Pending, method: string): boolean => line.messages.every((one) => methodOf(one) === method);
    const cancelled = cancelledId(message);
    const working: Pending[] = [];
    for (const pending of this.#pending) {
      if (is(pending, LISTEN) && cancelled && pending.awaited.has(cancelled)) return pending;
      if (!pending.isOurs && !is(pending, LISTEN) && !is(pending, "ping") && working.push(pending) > 1 && !cancelled)
        break;
    }
    return working.length === 1 ? working[0] : undefined;
  }

  #finish(pending: Pending, parts: readonly Part[]): Promise<void> {
    this.#pending.delete(pending);
    for (const key of pending.keys) {
      const others = this.#pendingByKey.get(key)?.filter((other) => other !== pending) ?? [];
      if (others.length > 0) this.#pendingByKey.set(key, others);
      else this.#pendingByKey.delete(key);
    }
    return pending.answers.end(parts);
  }
}
