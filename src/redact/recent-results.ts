import type { KnownSecrets } from "./known-secrets.ts";

const MOST = 512;
const LONGEST_TEXT = 4096;

/**
 * What was made of short texts lately. Each call has much the same headers as the last, and searching them again would be a large part of
 * what it costs. A result holds only until the next secret comes to light.
 */
export class RecentResults<Result> {
  readonly #secrets: KnownSecrets;
  readonly #results = new Map<string, Result>();
  #revision: number | undefined;

  constructor(secrets: KnownSecrets) {
    this.#secrets = secrets;
  }

  of(text: string, work: (text: string) => Result): Result {
    const { revision } = this.#secrets;
    if (revision === undefined || text.length > LONGEST_TEXT) return work(text);
    if (revision !== this.#revision || this.#results.size === MOST) this.#results.clear();
    this.#revision = revision;
    const known = this.#results.get(text);
    if (known !== undefined) return known;
    const result = work(text);
    this.#results.set(text, result);
    return result;
  }
}
