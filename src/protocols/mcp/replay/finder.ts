import { createSHA256, type IHasher } from "hash-wasm";
import { Blanker } from "../../../match/blanker.ts";
import { type CallQueue, queuesBy } from "../../../match/call-queue.ts";
import { requestChanges } from "../../../match/difference/request-changes.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { nearestOf } from "../../../match/nearest.ts";
import { isSameOperation } from "../../../match/rpc-ids.ts";
import { UseOrder } from "../../../match/use-order.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Exchange } from "../../../model/exchange.ts";
import type { RequestName } from "../../../model/report.ts";
import { type ByteCall, type Call, isHttp } from "../../../model/run.ts";
import type { CallFinder, FinderSettings, Identified, Nearest, OnLooseMessage, Script } from "../../answering.ts";
import { factOf } from "../../command/head.ts";
import { withoutCredentials } from "../../command/redaction.ts";
import { ProgramInput } from "../../program-input.ts";
import { description } from "../description.ts";
import { askedIn, isQuestion, linesOf, type McpExchange, nameFor, operationOf, processOf } from "../mcp-call.ts";
import { isRequest, textAt } from "../messages.ts";
import { McpReader } from "../reader.ts";
import { McpMatcher } from "./matcher.ts";
import { questionScript } from "./question-script.ts";
import { realRunScript } from "./real-run.ts";
import { requestScript } from "./request-script.ts";
import { noteReplayed } from "./unseen-calls.ts";

/** Finds the lines between a program and its servers among the recorded calls of one replay. */
export class McpFinder implements CallFinder<ByteCallHead> {
  readonly #calls: readonly ByteCall[];
  readonly #questions: Map<string, CallQueue<ByteCall>>;
  readonly #settings: FinderSettings;
  readonly #blanker: Blanker;
  readonly #hasher: IHasher;
  readonly #order: UseOrder | undefined;
  #matcher: McpMatcher | undefined;

  private constructor(calls: readonly ByteCall[], settings: FinderSettings, hasher: IHasher) {
    this.#calls = calls;
    this.#order = settings.onNote && !settings.alternatives ? new UseOrder(settings.onNote, "may change") : undefined;
    this.#questions = queuesBy(calls, settings.used, ({ request }) => (isQuestion(request) ? processOf(request) : []));
    this.#settings = settings;
    this.#blanker = new Blanker(settings.ignore ?? []);
    this.#hasher = hasher;
  }

  static async create(calls: readonly ByteCall[], settings: FinderSettings): Promise<McpFinder> {
    return new McpFinder(calls, settings, await createSHA256());
  }

  async identify<T>(exchange: Exchange<ByteCallHead>, then: (identified: Identified) => T): Promise<T> {
    if (!isMcpExchange(exchange)) throw new TypeError("an MCP call comes only from a kept command");
    const { request, line, program } = exchange;
    const matcher = this.#matcherFor(request);
    const { reader } = matcher;
    const input = new ProgramInput(program, []);
    const script = (call: Call, onLooseMessage?: OnLooseMessage): Script => {
      if (isHttp(call)) throw new TypeError("an HTTP call can't answer an MCP request");
      matcher.give(exchange, call);
      noteReplayed(call, exchange.server);
      if (description.isWrite(call)) this.#order?.take(call, processOf(call.request), true, () => "the server");
      if (isQuestion(request)) return questionScript({ call, input, reader, onLooseMessage });
      if (factOf(request, "run") && !description.isRoutine?.(call)) return realRunScript(call, exchange, reader);
      return requestScript(call, exchange, this.#questions.get(processOf(call.request))?.calls ?? []);
    };
    const candidates = (which: "unused" | "used"): ByteCall[] =>
      matcher.callsFor(exchange).flatMap((queue) => [...queue[which]()]);
    function nearestAmong(calls: readonly ByteCall[]): Nearest | undefined {
      const call = nearestOf(reader.requestLike(undefined, request, line), calls, (one) => reader.call(one))?.call;
      return call && { call, changes: requestChanges(reader.call(call), reader.requestLike(call, request, line)) };
    }
    const isAlike = (call: ByteCall): boolean => description.name(call).method === operationOf(line);
    return then({
      match: matcher.find(exchange),
      input,
      script,
      name: () => this.#nameOf(exchange),
      nearest: () => nearestAmong([...candidates("unused"), ...candidates("used")].filter(isAlike)),
      looseMatch: () =>
        nearestAmong(candidates("unused").filter((call) => isAlike(call) && couldAnswer(call, exchange))),
    });
  }

  /** Lines are read only as far as a search gets, so the rest must be read before a rule is called idle. */
  idleRules(): IgnoreRule[] {
    const reader = new McpReader([], this.#blanker);
    for (const call of this.#calls) {
      if ([...this.#blanker.idle].every(({ builtIn }) => builtIn)) break;
      for (const line of linesOf(call, "request")) reader.content(line.read());
    }
    return [...this.#blanker.idle];
  }

  /** The first request says which folder this run is in. */
  #matcherFor(request: ByteCallHead): McpMatcher {
    if (!this.#matcher) {
      const { used, sanitizer } = this.#settings;
      const reader = new McpReader([request, ...this.#calls.map((call) => call.request)], this.#blanker, sanitizer);
      this.#matcher = new McpMatcher(this.#calls, used, reader, this.#hasher);
    }
    return this.#matcher;
  }

  #nameOf({ request, line }: McpExchange): RequestName {
    const { sanitizer } = this.#settings;
    const { method, url } = nameFor(sanitizer ? withoutCredentials(request, sanitizer) : request, line);
    return { method, url: sanitizer?.text(url) ?? url };
  }
}

function isMcpExchange(exchange: Exchange<ByteCallHead>): exchange is McpExchange {
  return "line" in exchange;
}

/** One tool's result is of no use as another's. */
function couldAnswer(call: ByteCall, { request, line }: McpExchange): boolean {
  const recorded = askedIn(call).messages;
  const isAlike = line.messages.every(
    (message, at) =>
      isRequest(message) === recorded[at]?.has("id") &&
      textAt(message, "params", "name") === textAt(recorded[at], "params", "name"),
  );
  return isAlike && isQuestion(call.request) === isQuestion(request) && isSameOperation(recorded, line.messages);
}
