import type { CallQueue } from "../../../match/call-queue.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import { answerStart, type ByteCall } from "../../../model/run.ts";
import { firstArgument } from "../command-table.ts";
import { factsOf } from "../head.ts";
import { errorCodeOf, replyOf } from "../recorded.ts";

/** Their arguments hold a library's version, a process's id or a client's address, and don't decide the reply. */
const WHATEVER_ARGUMENTS = /^CLIENT (?:SETINFO|SETNAME|MAINT_NOTIFICATIONS)$/;
/** Their replies are the same in both versions of the protocol. */
const WHATEVER_VERSION = /^(?:AUTH|HELLO|SELECT|PING|QUIT|RESET|READONLY|READWRITE|CLIENT .*)$/;

/** The recorded routine calls of a replay. Each may be asked for any number of times, on any connection. */
export class RoutineCalls {
  readonly #byKey = new Map<string, { readonly calls: ByteCall[]; next: number }>();
  readonly #ordinary: CallQueue<ByteCall>;
  /** For each ordinary call, the number of the one before it. */
  readonly #previous = new Map<ByteCall | undefined, number>();

  /** `wordsOf` gives a call's words without their passwords. */
  constructor(
    calls: readonly ByteCall[],
    ordinary: CallQueue<ByteCall>,
    wordsOf: (call: ByteCall) => readonly string[],
  ) {
    this.#ordinary = ordinary;
    for (const [index, call] of [...ordinary.calls, undefined].entries())
      this.#previous.set(call, ordinary.calls[index - 1]?.seq ?? 0);
    for (const call of calls) {
      const words = wordsOf(call);
      // A replay needs no password, so it may not log in at all.
      for (const key of new Set([keyOf(call.request, words), keyOf(call.request, words, "default")])) {
        const same = this.#byKey.get(key) ?? { calls: [], next: 0 };
        this.#byKey.set(key, same);
        same.calls.push(call);
      }
    }
  }

  /**
   * Replies may differ, as when a wrong password is tried before the right one. So those that were recorded between the
   * same two ordinary calls are given in order. A pool that asks more often gets one that went well again.
   */
  find(head: ByteCallHead, words: readonly string[]): ByteCall | undefined {
    const same = this.#byKey.get(keyOf(head, words));
    if (!same) return undefined;
    const { calls } = same;
    const upcoming = this.#ordinary.next;
    const [from, to] = [this.#previous.get(upcoming) ?? 0, upcoming?.seq ?? Number.POSITIVE_INFINITY];
    while ((calls[same.next]?.seq ?? to) < from) same.next++;
    const due = calls[same.next];
    if (due && due.seq < to) {
      same.next++;
      if (due.finished && due.failure?.side !== "request") return due;
    }
    const wentWell = (call: ByteCall): boolean => !call.failure && errorCodeOf(replyOf(call, 256)) === undefined;
    const latest = calls[same.next - 1];
    return latest && wentWell(latest) ? latest : (calls.find(wentWell) ?? calls.find(answerStart) ?? calls[0]);
  }
}

function keyOf(head: ByteCallHead, words: readonly string[], user?: string): string {
  const { command, resp, reply } = factsOf(head);
  const version = WHATEVER_VERSION.test(command) ? "" : resp;
  return JSON.stringify([head.endpoint, command, version, reply, decidingWords(command, words, user)]);
}

function decidingWords(command: string, words: readonly string[], user: string | undefined): readonly string[] {
  if (command === "AUTH") return [words.length > 2 ? (words[1] ?? "") : "default"];
  if (command !== "HELLO") return WHATEVER_ARGUMENTS.test(command) ? [] : words.slice(firstArgument(command));
  const login = words.findIndex((word) => /^AUTH$/i.test(word));
  return [words[1] ?? "", user ?? (login < 0 ? "default" : (words[login + 1] ?? ""))];
}
