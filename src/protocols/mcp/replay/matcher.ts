import type { IHasher } from "hash-wasm";
import { BodyIndex } from "../../../match/body-index.ts";
import { CallQueue, queuesBy } from "../../../match/call-queue.ts";
import { canonicalContent } from "../../../match/canonical.ts";
import { hasPatternPlaceholder } from "../../../match/fill-placeholders.ts";
import type { RequestView } from "../../../model/request-view.ts";
import type { ByteCall, Call } from "../../../model/run.ts";
import type { Match } from "../../answering.ts";
import { description } from "../description.ts";
import { askedIn, isQuestion, type LiveProcess, type McpExchange, operationOf, processOf } from "../mcp-call.ts";
import { isIntroduction, isRequest } from "../messages.ts";
import { type McpReader, needsItsIds } from "../reader.ts";
import { answer } from "./own-answers.ts";

interface RecordedProcess {
  readonly first: ByteCall;
  readonly calls: CallQueue<ByteCall>;
  readonly index: BodyIndex<ByteCall>;
  /** The pings that were answered, either way. */
  readonly pings: readonly ByteCall[];
  owner?: LiveProcess;
}

interface Standing {
  /** The recorded processes with this command line that it may still turn out to be, likeliest first. */
  candidates: RecordedProcess[];
  pings: number;
  hasFailedPing?: boolean;
}

/**
 * Tells which recorded call a line is. A server has state, so each live process gets the answers of one recorded
 * process. Processes with the same command line may start in any order, and all begin alike. So which one it is stays
 * open until it makes its first request that is more than an introduction.
 */
export class McpMatcher {
  readonly reader: McpReader;
  readonly #hasher: IHasher;
  readonly #processes = new Map<string, RecordedProcess>();
  readonly #standings = new WeakMap<LiveProcess, Standing>();

  constructor(calls: readonly ByteCall[], used: ReadonlySet<Call>, reader: McpReader, hasher: IHasher) {
    this.reader = reader;
    this.#hasher = hasher;
    for (const [name, { calls: all }] of queuesBy(calls, used, ({ request }) => processOf(request))) {
      const [first] = all;
      const isRoutine = (call: ByteCall): boolean => description.isRoutine?.(call) ?? false;
      const queue = new CallQueue(
        used,
        all.filter((call) => !isRoutine(call)),
      );
      const index = new BodyIndex(queue, used, (call) => ({
        key: needsItsIds(call) ? "" : this.#keyOf(reader.call(call)),
        hasGaps: needsItsIds(call) || hasPatternPlaceholder(askedIn(call).bytes),
      }));
      if (first) this.#processes.set(name, { first, calls: queue, index, pings: all.filter(isRoutine) });
    }
  }

  find(exchange: McpExchange): Match<ByteCall> {
    const { request, line } = exchange;
    const key = this.#keyOf(this.reader.requestLike(undefined, request, line));
    const fits = (call: ByteCall): boolean =>
      this.#keyOf(this.reader.requestLike(call, request, line)) === this.#keyOf(this.reader.call(call));
    const processes = this.#processesFor(exchange);
    const isPing = operationOf(line) === "ping" && line.messages.every(isRequest);
    if (isPing && !this.#standingOf(exchange).hasFailedPing) return this.#findPing(exchange, fits);
    for (const { calls, index } of processes) {
      const call = calls.next && index.firstUnused(key, fits);
      if (call) return { kind: "found", call };
    }
    const answers = processes.reduce(
      (sum, { index }) => sum + (index.firstUnused(key, fits) ? 0 : index.count(key, fits)),
      0,
    );
    return answers > 0 ? { kind: "used-up", answers } : { kind: "unknown" };
  }

  /** Tell it of each call that is given out. */
  give(exchange: McpExchange, call: ByteCall): void {
    const standing = this.#standingOf(exchange);
    const process = this.#processes.get(processOf(call.request));
    if (process && !description.isRoutine?.(call)) {
      const isSettled = !exchange.line.messages.every(isIntroduction);
      standing.hasFailedPing ||= description.name(call).method === "ping" && !isQuestion(call.request);
      if (isSettled) process.owner ??= exchange.server;
      standing.candidates = [process, ...(isSettled ? [] : standing.candidates.filter((other) => other !== process))];
    }
  }

  /** The calls that this process may make, or every call if the recording has no such server. */
  callsFor(exchange: McpExchange): CallQueue<ByteCall>[] {
    const own = this.#processesFor(exchange);
    return (own.length > 0 ? own : [...this.#processes.values()]).map(({ calls }) => calls);
  }

  /** The answer to a ping is always the same, unless its process has come to a ping that failed. */
  #findPing(exchange: McpExchange, fits: (call: ByteCall) => boolean): Match<ByteCall> {
    const [process] = this.#processesFor(exchange);
    const [next, routine] = [process?.calls.next, process?.pings[this.#standingOf(exchange).pings++]];
    if (next && fits(next) && !(routine && routine.seq < next.seq)) return { kind: "found", call: next };
    if (routine && fits(routine)) return { kind: "found", call: routine };
    return { kind: "made-up", parts: answer(exchange.request, "result", new Map()) };
  }

  #processesFor(exchange: McpExchange): RecordedProcess[] {
    return this.#standingOf(exchange).candidates.filter(({ owner }) => !owner || owner === exchange.server);
  }

  #standingOf({ server, request }: McpExchange): Standing {
    const isSameServer = ({ first, owner }: RecordedProcess): boolean =>
      !owner && this.reader.location(request, first.request) === this.reader.location(first.request);
    const standing = this.#standings.get(server) ?? {
      candidates: [...this.#processes.values()].filter(isSameServer),
      pings: 0,
    };
    this.#standings.set(server, standing);
    return standing;
  }

  #keyOf({ conditions, content }: RequestView): string {
    return this.#hasher
      .init()
      .update(`${conditions.join()} ${canonicalContent(content)}`)
      .digest();
  }
}
