import type { IgnoreRule } from "../match/ignore-rule.ts";
import type { CallHead } from "../model/call-head.ts";
import type { Call } from "../model/run.ts";
import type { CallFinder, FinderSettings } from "../protocols/answering.ts";
import type { Protocol } from "../protocols/protocol.ts";
import { PROTOCOLS, protocolOf } from "../protocols/protocols.ts";

/** A replay's finders: one for each protocol, over that protocol's calls. */
export class CallFinders {
  readonly #finders: ReadonlyMap<Protocol, CallFinder>;

  private constructor(finders: ReadonlyMap<Protocol, CallFinder>) {
    this.#finders = finders;
  }

  static async create(calls: readonly Call[], settings: FinderSettings): Promise<CallFinders> {
    const finders = new Map<Protocol, CallFinder>();
    for (const protocol of PROTOCOLS) {
      const own = calls.filter(({ request }) => protocolOf(request) === protocol);
      if (protocol.answering) finders.set(protocol, await protocol.answering.finder(own, settings));
    }
    return new CallFinders(finders);
  }

  of(request: CallHead): CallFinder {
    const finder = this.#finders.get(protocolOf(request));
    if (!finder) throw new TypeError(`a call of the protocol ${protocolOf(request).name} can't be answered`);
    return finder;
  }

  /** The ignore rules that apply to nothing in any protocol. */
  idleRules(): IgnoreRule[] {
    const [first = [], ...others] = [...this.#finders.values()].map((finder) => finder.idleRules());
    return first.filter(({ text }) => others.every((its) => its.some((rule) => rule.text === text)));
  }
}
