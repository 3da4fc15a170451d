import { createSHA1, createSHA256, type IHasher } from "hash-wasm";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Exchange } from "../../../model/exchange.ts";
import { type ByteCall, type Call, isHttp } from "../../../model/run.ts";
import type { CallFinder, FinderSettings, Identified, Match, Nearest, Script } from "../../answering.ts";
import { ProgramInput } from "../../program-input.ts";
import { commandName, isRoutineCommand, subscriptionOf } from "../command-table.ts";
import { nameOf } from "../description.ts";
import { factsOf } from "../head.ts";
import { type Question, QuestionReader } from "../question.ts";
import { isRoutine } from "../recorded.ts";
import { KeyOrder } from "./key-order.ts";
import { type Hashers, Matcher } from "./matcher.ts";
import { handshakeReply, replyParts, usualReply } from "./own-replies.ts";
import { RoutineCalls } from "./routine-calls.ts";
import { scriptFor } from "./script.ts";

/** Finds commands among the recorded calls of one replay. */
export class RedisFinder implements CallFinder<ByteCallHead> {
  readonly #settings: FinderSettings;
  readonly #hasher: IHasher;
  readonly #matcher: Matcher;
  readonly #routineCalls: readonly ByteCall[];
  readonly #routine: RoutineCalls;
  readonly #endpoints: ReadonlySet<string>;
  readonly #order: KeyOrder | undefined;

  private constructor(calls: readonly ByteCall[], settings: FinderSettings, hashers: Hashers) {
    const routine = new Set(calls.filter(isRoutine));
    const matcher = new Matcher(
      calls.filter((call) => !routine.has(call)),
      settings,
      hashers,
    );
    this.#settings = settings;
    this.#hasher = hashers.sha256;
    this.#matcher = matcher;
    this.#routineCalls = [...routine];
    this.#routine = new RoutineCalls(
      this.#routineCalls,
      matcher.all,
      (call) => matcher.recorded(call).commands[0] ?? [],
    );
    // A run that `shrink` has mixed from two has no true order.
    this.#order = settings.alternatives
      ? undefined
      : new KeyOrder(matcher.all, (call) => matcher.recorded(call), settings);
    this.#endpoints = new Set(calls.map(({ request }) => request.endpoint));
  }

  static async create(calls: readonly ByteCall[], settings: FinderSettings): Promise<RedisFinder> {
    const [sha256, sha1] = await Promise.all([createSHA256(), createSHA1()]);
    return new RedisFinder(calls, settings, { sha256, sha1 });
  }

  async identify<T>(exchange: Exchange<ByteCallHead>, then: (identified: Identified) => T): Promise<T> {
    const { request, program, arrived, resume } = exchange;
    const [{ codecs }, input, reader] = [
      this.#settings,
      new ProgramInput(program, []),
      new QuestionReader(this.#hasher),
    ];
    for (const part of arrived) if (part.kind === "data") reader.add(codecs.latin1(part.bytes));
    // A command that came whole is identified at once, so that equal commands get their replies in order.
    if (arrived.at(-1)?.kind !== "end")
      for (let part = await input.next(); part?.kind === "data"; part = await input.next())
        reader.add(codecs.latin1(part.bytes));
    const sent = reader.finish();
    const [first, second] = arrived;
    const same = first?.kind === "data" && second?.kind === "end" && this.#matcher.sameAsNext(request, first.bytes);
    const question = same ? sent : this.#matcher.sanitized(sent);
    return then({
      match: same ? { kind: "found", call: same } : this.#match(request, question, sent),
      input,
      name: () => nameOf(request, question.commands.at(-1) ?? []),
      nearest: () => this.#nearest(request, question),
      looseMatch: () => this.#looseMatch(request, question),
      onRefused: () => this.#order?.stopHolding(),
      inPlaceOfRefusal: () => handshakeReply(factsOf(request), question.commands),
      script: (call: Call): Script => {
        if (isHttp(call)) throw new TypeError("only a Redis call can answer a Redis command");
        const held = isRoutine(call) ? undefined : this.#order?.take(call, question);
        const script = scriptFor(call, resume !== undefined, codecs);
        return held ? { ...script, partsFor: (...step) => held.then(() => script.partsFor(...step)) } : script;
      },
    });
  }

  idleRules(): readonly IgnoreRule[] {
    const { views, all } = this.#matcher;
    for (const call of all.calls) if (views.blanker.idle.size > 0) views.request(call);
    return (this.#settings.ignore ?? []).filter((rule) => rule.builtIn || views.blanker.idle.has(rule));
  }

  /** `sent` still has its credentials. */
  #match(head: ByteCallHead, question: Question, sent: Question): Match {
    const [facts, words = []] = [factsOf(head), question.commands[0]];
    if (facts.isQueued || !isRoutineCommand(facts.command, () => words)) return this.#matcher.find(head, question);
    const call = this.#routine.find(head, words);
    if (call) return { kind: "found", call };
    const usual = this.#endpoints.has(head.endpoint) ? usualReply(facts, sent.commands[0] ?? []) : undefined;
    return usual === undefined ? { kind: "unknown" } : { kind: "made-up", parts: replyParts(usual) };
  }

  #nearest(head: ByteCallHead, question: Question): Nearest | undefined {
    const matcher = this.#matcher;
    const { command } = factsOf(head);
    const route = matcher.routeOf(head);
    const isSameCommand = ({ request }: ByteCall): boolean => factsOf(request).command === command;
    const groups = [
      () => (route?.next ? route.unused(matcher.allowance.from) : route?.used()) ?? [],
      () => this.#routineCalls.filter(isSameCommand),
      () => matcher.all.calls.filter(isSameCommand),
      () => (matcher.all.next && !isRoutineCommand(command, () => []) ? [matcher.all.next] : []),
    ];
    for (const group of groups) {
      const nearest = matcher.nearest(head, question, group());
      if (nearest) return nearest;
    }
    return undefined;
  }

  /** A client counts on the form of a reply: one for each command of a transaction, and for each channel. */
  #looseMatch(head: ByteCallHead, question: Question): Nearest | undefined {
    const matcher = this.#matcher;
    const factsKey = (one: ByteCallHead): string => JSON.stringify({ ...factsOf(one), database: "" });
    const formOf = ({ commands }: Question): string =>
      commands.map((words) => (subscriptionOf(commandName(words)) ? words.length : commandName(words))).join();
    const hasForm = question.commands.length > 1 || subscriptionOf(factsOf(head).command) !== undefined;
    function* usable(): Generator<ByteCall> {
      for (const call of matcher.routeOf(head)?.unused() ?? []) {
        if (factsKey(call.request) !== factsKey(head)) continue;
        if (!hasForm || formOf(matcher.views.question(call)) === formOf(question)) yield call;
      }
    }
    return matcher.nearest(head, question, usable());
  }
}
