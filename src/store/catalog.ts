// What `ls` needs to know of a store's runs, in pages by the hour in which they started. A push adds pages and never
// changes one, so machines need no lock. A run may be on several pages.
import { pMapIterable } from "p-map";
import * as v from "valibot";
import { date, mapOf } from "../format/field-schemas.ts";
import { SUMMARY } from "../format/summary-frame.ts";
import { decodeBase64, decodeUtf8, encodeBase64, encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { SCOPE_KINDS } from "../model/scope.ts";
import type { Period } from "../model/selection.ts";
import type { Listing } from "../model/summary.ts";
import type { Identities, Recipients } from "./encryption.ts";
import { BY_DAY, hourKey, isPageKey, isPastPeriod, pageKey } from "./layout.ts";
import type { Objects } from "./objects.ts";
import { hashOf, joined, readAndClose } from "./pieces.ts";

const PAGES_AT_ONCE = 32;
const VERSION = 1;

const LISTING: v.GenericSchema<unknown, Listing> = v.object({
  id: v.optional(v.string()),
  start: v.object({
    startedAt: date,
    command: v.array(v.string()),
    scope: v.optional(v.object({ kind: v.picklist(SCOPE_KINDS), name: v.string() })),
    labels: v.optional(mapOf(v.string())),
  }),
  summary: SUMMARY,
});

const LISTINGS = v.record(v.string(), LISTING);

const PAGE = v.object({
  version: v.literal(VERSION),
  /** Which copy of each run the push made. */
  form: v.string(),
  runs: v.array(v.object({ hash: v.pipe(v.string(), v.regex(/^[\da-f]{64}$/)), startedAt: date })),
  /** By hash. An encrypted page has them as an age file in base64. */
  listings: v.union([v.string(), LISTINGS]),
});

export type Page = v.InferOutput<typeof PAGE>;

export interface StoredPage extends Page {
  readonly key: string;
}

export class Catalog {
  readonly #objects: Objects;
  readonly #address: string;

  constructor(objects: Objects, address: string) {
    this.#objects = objects;
    this.#address = address;
  }

  /** The pages of every hour that the period touches. One that can't be read goes to `onError`, or else is thrown. */
  async *pages(period: Period, onError?: (error: CodeInstancesError) => void): AsyncGenerator<StoredPage> {
    const read = (key: string): Promise<StoredPage | undefined> =>
      this.#read(key).catch((error: unknown) => {
        if (!onError || !(error instanceof CodeInstancesError) || error.code === "store") throw error;
        return void onError(error);
      });
    for await (const page of pMapIterable(this.keys(period), read, { concurrency: PAGES_AT_ONCE }))
      if (page) yield page;
  }

  /** The runs all started in the same hour. */
  async add(form: string, listings: ReadonlyMap<string, Listing>, recipients: Recipients | undefined): Promise<void> {
    const runs = Array.from(listings, ([hash, { start }]) => ({ hash, startedAt: start.startedAt }));
    const plain = v.parse(LISTINGS, Object.fromEntries(listings));
    const sealed = recipients && encodeBase64(await joined(recipients.encrypt([encodeUtf8(JSON.stringify(plain))])));
    await this.#write({ version: VERSION, form, runs, listings: sealed ?? plain });
  }

  /** Puts a page in its place that has only the other runs. Encrypted listings stay whole, as that takes no key. */
  async drop({ key, ...page }: StoredPage, hashes: ReadonlySet<string>): Promise<void> {
    const runs = page.runs.filter(({ hash }) => !hashes.has(hash));
    const listings =
      typeof page.listings === "string"
        ? page.listings
        : Object.fromEntries(Object.entries(page.listings).filter(([hash]) => !hashes.has(hash)));
    if (runs.length > 0) await this.#write({ ...page, runs, listings });
    await this.#objects.remove(key);
  }

  async listingsOf(
    { key, listings }: StoredPage,
    identities: () => Promise<Identities>,
  ): Promise<Record<string, Listing>> {
    if (typeof listings !== "string") return listings;
    const plain = await joined((await identities()).decrypt([decodeBase64(listings)], `${this.#address}/${key}`));
    return this.#parsed(LISTINGS, plain, key);
  }

  async *keys(period: Period): AsyncGenerator<string> {
    const after = period.since === undefined ? undefined : hourKey(period.since);
    for await (const { key } of this.#objects.list(BY_DAY, after)) {
      if (isPastPeriod(key, period)) return;
      if (isPageKey(key)) yield key;
    }
  }

  async #read(key: string, mayBeCached = true): Promise<StoredPage> {
    const bytes = readAndClose(await this.#objects.open(key));
    if (key.endsWith(pageKey("", await hashOf([bytes])))) return { key, ...this.#parsed(PAGE, bytes, key) };
    this.#objects.uncache(key);
    if (mayBeCached) return this.#read(key, false);
    throw new CodeInstancesError("damaged", `${this.#address}/${key} is damaged: remove it, and push its runs again`);
  }

  async #write(page: Page): Promise<void> {
    const bytes = encodeUtf8(JSON.stringify(page));
    await this.#objects.write(
      pageKey(hourKey(page.runs[0]?.startedAt ?? 0), await hashOf([bytes])),
      [bytes],
      bytes.length,
    );
  }

  #parsed<Value>(schema: v.GenericSchema<unknown, Value>, bytes: Uint8Array, key: string): Value {
    try {
      return v.parse(schema, JSON.parse(decodeUtf8(bytes)));
    } catch {
      throw new CodeInstancesError("version", `this release can't read ${this.#address}/${key}: upgrade codeinstances`);
    }
  }
}
