import { type Endpoint, formatEndpoint } from "../model/address.ts";
import { type Call, endpointsOf } from "../model/run.ts";
import { CallQueue, queuesBy } from "./call-queue.ts";

/** The recorded calls of every protocol that a replay expects, and which of them it has given out. */
export class CallLedger {
  readonly calls: readonly Call[];
  /** The calls that may be made any number of times, or never. They aren't among `calls`. */
  readonly routine: ReadonlySet<Call>;
  readonly #used = new Set<Call>();
  readonly #inOrder: CallQueue<Call>;
  readonly #byEndpoint: Map<string, CallQueue<Call>>;

  constructor(calls: readonly Call[], routine: readonly Call[] = []) {
    this.routine = new Set(routine);
    this.calls = calls;
    this.#inOrder = new CallQueue(this.#used, [...calls]);
    this.#byEndpoint = queuesBy(calls, this.#used, ({ request }) => endpointsOf(request));
    for (const endpoint of routine.flatMap(({ request }) => endpointsOf(request)))
      if (!this.#byEndpoint.has(endpoint)) this.#byEndpoint.set(endpoint, new CallQueue(this.#used, []));
  }

  get used(): ReadonlySet<Call> {
    return this.#used;
  }

  /** The first call that hasn't been given out. */
  get next(): Call | undefined {
    return this.#inOrder.next;
  }

  unused(): Iterable<Call> {
    return this.#inOrder.unused();
  }

  use(call: Call): void {
    this.#used.add(call);
  }

  callsTo(endpoint: Endpoint): CallQueue<Call> | undefined {
    return this.#byEndpoint.get(formatEndpoint(endpoint));
  }
}
