import { createSHA256, type IHasher } from "hash-wasm";
import { type Endpoint, formatEndpoint } from "../model/address.ts";
import { equalBytes } from "../model/bytes.ts";
import type { RequestHead } from "../model/http.ts";
import { type Call, endpointOf, readWhole, requestPieces, sizeOf } from "../model/run.ts";
import { CallQueue, queuesBy } from "./call-queue.ts";
import type { RequestBody } from "./request-body.ts";

export type Match =
  | { readonly kind: "found"; readonly call: Call }
  | { readonly kind: "used-up"; readonly answers: number }
  | { readonly kind: "unknown"; readonly nearest: Call | undefined };

/** Tells which recorded call a request is, by method, URL and body. Repeats are found in recorded order. */
export class Matcher {
  readonly #used = new Set<Call>();
  readonly #all: CallQueue;
  readonly #byRoute: Map<string, CallQueue>;
  readonly #byEndpoint: Map<string, CallQueue>;
  /** Built for a route only when its next call isn't the one asked for, since that reads every body. */
  readonly #byBody = new Map<CallQueue, Map<string, CallQueue>>();
  readonly #hasher: IHasher;

  private constructor(calls: readonly Call[], hasher: IHasher) {
    this.#all = queuesBy(calls, this.#used, () => "").get("") ?? new CallQueue(this.#used);
    this.#byRoute = queuesBy(calls, this.#used, ({ request }) => this.routeOf(request));
    this.#byEndpoint = queuesBy(calls, this.#used, ({ request }) => endpointOf(request));
    this.#hasher = hasher;
  }

  static async create(calls: readonly Call[]): Promise<Matcher> {
    return new Matcher(calls, await createSHA256());
  }

  /** The first call of the recording that hasn't been used. */
  get next(): Call | undefined {
    return this.#all.next;
  }

  get usedCount(): number {
    return this.#used.size;
  }

  isUsed(call: Call): boolean {
    return this.#used.has(call);
  }

  use(call: Call): void {
    this.#used.add(call);
  }

  /** Requests with the same route differ only in their bodies. */
  routeOf({ method, url }: RequestHead): string {
    return `${method} ${url}`;
  }

  nextOnRoute(request: RequestHead): Call | undefined {
    return this.#byRoute.get(this.routeOf(request))?.next;
  }

  callsTo(endpoint: Endpoint): CallQueue | undefined {
    return this.#byEndpoint.get(formatEndpoint(endpoint));
  }

  find(request: RequestHead, body: RequestBody): Match {
    const route = this.#byRoute.get(this.routeOf(request));
    if (!route) return { kind: "unknown", nearest: this.next };
    const { next } = route;
    if (next && hasBody(next, body)) return { kind: "found", call: next };
    const same = this.#bodiesOn(route).get("sha256" in body ? body.sha256 : this.#hasher.init().update(body).digest());
    if (!same) return { kind: "unknown", nearest: next ?? route.calls.at(-1) };
    return same.next ? { kind: "found", call: same.next } : { kind: "used-up", answers: same.calls.length };
  }

  #bodiesOn(route: CallQueue): Map<string, CallQueue> {
    const bodies = this.#byBody.get(route) ?? queuesBy(route.calls, this.#used, (call) => this.#digestOf(call));
    this.#byBody.set(route, bodies);
    return bodies;
  }

  #digestOf(call: Call): string {
    this.#hasher.init();
    for (const piece of requestPieces(call)) this.#hasher.update(piece.read());
    return this.#hasher.digest();
  }
}

function hasBody(call: Call, body: RequestBody): boolean {
  const pieces = requestPieces(call);
  return !("sha256" in body) && sizeOf(pieces) === body.length && equalBytes(readWhole(pieces), body);
}
