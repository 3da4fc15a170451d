import { KnownValues } from "./known-values.ts";

const MOST_SHARED = 64;
const MOST_OWN = 128;

/** A credential that came to light while its request or job was under way, and so may be in its file already. */
export interface LateSecret {
  readonly placeholder: string;
  /** Set if the program gave it out in its response: what it was taken for there. */
  readonly issued?: "credential" | "guess";
}

/**
 * The credentials of one request or job. Many of those pass the same redactor in turn, which remembers only the latest
 * credentials of them all.
 */
export class SecretFocus {
  /** What the event at hand is part of: the request that is being served, or the answer of some call. */
  source: "served" | object | undefined;
  /** Whether the program gets the event at hand, as it does an answer or the request that it serves. */
  isReceived = false;
  /** Whether the event at hand is part of the response that the program gives. */
  isResponding = false;
  readonly late = new Map<string, LateSecret>();
  /** How many secrets all had in common as it began. */
  readonly knownAtStart: number;
  /** The calls whose answers gave out a credential that it used without having been given it. */
  readonly issuers = new Set<object>();
  /** Those that no other request can push out. */
  own: KnownValues | undefined;
  /** The shared ones that have turned up here, with their placeholders, oldest first. */
  readonly #shared = new Map<string, string>();

  constructor(knownAtStart = 0) {
    this.knownAtStart = knownAtStart;
  }

  addLate(secret: string, late: LateSecret): void {
    if (this.late.size < MOST_OWN && !this.late.has(secret)) this.late.set(secret, late);
  }

  /** Returns false if there is no room for it. */
  addOwn(secret: string, placeholder: string): boolean {
    this.own ??= new KnownValues();
    if (this.own.added >= MOST_OWN) return false;
    this.own.add(secret, placeholder);
    return true;
  }

  /** A credential that all share has turned up here. `issuer` is the call in whose answer it was first met. */
  meet(secret: string, placeholder: string, issuer: object | undefined): void {
    if (this.#shared.has(secret)) return;
    // Two users' answers may hold the same key. The second needs nothing of the first's call, and mustn't get it.
    if (issuer && !this.isReceived) this.issuers.add(issuer);
    this.#shared.set(secret, placeholder);
    const [oldest = ""] = this.#shared.keys();
    if (this.#shared.size > MOST_SHARED) this.#shared.delete(oldest);
  }

  /** Takes over those that have turned up here, and that other requests have pushed out of `shared` since. */
  rescueFrom(shared: KnownValues): void {
    for (const [secret, placeholder] of this.#shared) if (!shared.has(secret)) this.addOwn(secret, placeholder);
  }
}
