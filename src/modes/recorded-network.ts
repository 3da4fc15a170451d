import { type Endpoint, formatEndpoint, isLoopback, PLACEHOLDER_ADDRESS } from "../model/address.ts";
import { type Call, endpointOf, type Run } from "../model/run.ts";

/** What a recording knows of the network, apart from its calls. */
export class RecordedNetwork {
  readonly #lookups = new Map<string, (readonly string[])[]>();
  readonly #ownServers = new Set<string>();
  readonly #unused = new Set<string>();
  readonly #unrecorded = new Set<string>();
  /**
   * The run is one test among many, which may share a client that connects again by itself, at any moment. So a login
   * to a server that the recording doesn't know is no divergence, though the first command there is.
   */
  readonly hasStrayLogins: boolean;

  constructor({ events, start }: Run) {
    this.hasStrayLogins = start.scope?.kind === "test";
    for (const event of events) {
      if (event.kind === "unrecorded" && event.reason === "own") this.#ownServers.add(event.endpoint);
      else if (event.kind === "unrecorded" && event.reason === "unused") this.#unused.add(event.endpoint);
      else if (event.kind === "unrecorded" && !["rejected", "udp", "unattributed"].includes(event.reason))
        this.#unrecorded.add(event.endpoint);
      else if (event.kind === "lookup" && !this.#lookups.get(event.host)?.push(event.addresses)) {
        this.#lookups.set(event.host, [event.addresses]);
      }
    }
    for (const answers of this.#lookups.values()) answers.reverse();
  }

  get hasOwnServers(): boolean {
    return this.#ownServers.size > 0;
  }

  /** In recorded order; the last answer stays. A new name resolves, so that its request can be reported. */
  lookup(host: string): readonly string[] {
    const answers = this.#lookups.get(host);
    const answer = answers && (answers.length > 1 ? answers.pop() : answers[0]);
    return answer ?? [isLoopback(host) ? "127.0.0.1" : PLACEHOLDER_ADDRESS];
  }

  isUnrecorded(endpoint: Endpoint): boolean {
    return this.#unrecorded.has(formatEndpoint(endpoint));
  }

  /** The program connected there, and neither side said a word. */
  wasUnused(endpoint: Endpoint): boolean {
    return this.#unused.has(formatEndpoint(endpoint));
  }

  /**
   * Whether this is a refused connection to a server that isn't replayed. A program often tries such a server until it
   * is up. How many tries that takes differs from run to run, so a replay doesn't expect them.
   */
  isStartUpProbe({ request, failure }: Call): boolean {
    const endpoint = failure?.reason === "refused" && endpointOf(request);
    return !!endpoint && (this.#ownServers.has(endpoint) || this.#unrecorded.has(endpoint));
  }

  /** Such a server may pick another port each time. */
  mayBeOwnServer(endpoint: Endpoint): boolean {
    return this.hasOwnServers && isLoopback(endpoint.host) && !this.isUnrecorded(endpoint) && !this.wasUnused(endpoint);
  }
}
