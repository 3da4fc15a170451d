import type { Sender } from "../../model/exchange.ts";
import type { LineOf } from "./journal-line.ts";

/** Nobody says when a connection ends, so those that have been idle for longest are forgotten. */
const MOST_CONNECTIONS = 20_000;
/** A claim is a shim's word on whose the next bytes are. This many pile up only on a connection that carries no calls. */
const MOST_CLAIMS = 100_000;
const UNKNOWN = "unknown";

/** Knows whose each connection is at the moment, from what shims say before they send. */
export class Owners {
  /** In the order of their offsets. */
  readonly #claims = new Map<string, LineOf<"sends">[]>();

  take(claim: LineOf<"sends">): void {
    const { connection, offset } = claim;
    const known = this.#claims.get(connection) ?? [];
    // The count of bytes starts afresh when TLS begins.
    const goesOn = offset !== undefined && offset >= (known.at(-1)?.offset ?? Infinity) && known.length < MOST_CLAIMS;
    const claims = goesOn ? known : [];
    claims.push(claim);
    this.#use(connection, claims);
  }

  /**
   * The id of the scope or process that made a call, if that is certain. `isAtWork` says whether an id is that of a
   * scope which hasn't ended. A server that outlives its starter is there for everyone.
   */
  of(sender: Sender | undefined, isAtWork: (id: string) => boolean): string | undefined {
    const { scope, starter, connection, serversName, offset } = sender ?? {};
    const owner =
      scope ?? this.#at(serversName ? `${connection}-${serversName}` : undefined) ?? this.#at(connection, offset);
    if (owner === undefined && starter !== undefined && isAtWork(starter)) return starter;
    return owner === UNKNOWN ? undefined : owner;
  }

  #at(connection: string | undefined, offset = Infinity): string | undefined {
    const claims = connection === undefined ? undefined : this.#claims.get(connection);
    if (!connection || !claims) return undefined;
    let passed = 0;
    while ((claims[passed + 1]?.offset ?? Number.NaN) <= offset) passed++;
    claims.splice(0, passed);
    this.#use(connection, claims);
    return (claims[0]?.offset ?? 0) <= offset ? claims[0]?.owner : undefined;
  }

  #use(connection: string, claims: LineOf<"sends">[]): void {
    this.#claims.delete(connection);
    this.#claims.set(connection, claims);
    if (this.#claims.size <= MOST_CONNECTIONS) return;
    const [idlest = ""] = this.#claims.keys();
    this.#claims.delete(idlest);
  }
}
