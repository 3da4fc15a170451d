import pMap from "p-map";
import { findSeal } from "../format/seal.ts";
import { readSignatures } from "../format/signatures/read-signatures.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { lateTokenRisk } from "../model/scope.ts";
import type { PushedRun } from "../model/stored-runs.ts";
import type { Listing } from "../model/summary.ts";
import type { Watch } from "../model/watch.ts";
import type { Recipients } from "./encryption.ts";
import { copyKey, formFor, hourKey, PLAIN } from "./layout.ts";
import { piecesOf } from "./pieces.ts";
import { identify, type Store } from "./store.ts";

/** Larger files go up one after the other, so that memory stays flat. */
const LARGE_BYTES = 1024 * 1024;

export interface PushSettings extends Watch {
  readonly recipients: Recipients | undefined;
  /** The runs have only just been recorded. The store isn't asked whether it has them, so the key needs no right to read. */
  readonly areNew: boolean;
  onWarning(message: string): void;
}

/** Puts runs into a store. Each is there by its id at once, and is listed after the next `flush`. */
export class Pusher {
  readonly #store: Store;
  readonly #settings: PushSettings;
  readonly #form: string;
  /** The listings that wait for their page, by its hour and then by hash. */
  readonly #unlisted = new Map<string, Map<string, Listing>>();
  /** The hashes that each hour's pages have in our form. */
  readonly #listed = new Map<string, Promise<Set<string>>>();
  /** By hash. A second file with the same run waits for the first one's upload, and fails with it. */
  readonly #uploads = new Map<string, Promise<void>>();
  #largeUploads: Promise<unknown> = Promise.resolve();

  constructor(store: Store, settings: PushSettings) {
    this.#store = store;
    this.#settings = settings;
    this.#form = formFor(settings.recipients?.tag);
  }

  async add(file: string, source: ByteSource, listing: Listing): Promise<PushedRun> {
    const { areNew, onWarning, signal } = this.#settings;
    const { hash, size } = await identify(source, source.size > LARGE_BYTES ? this.#settings : { signal });
    if (hash === undefined)
      throw new CodeInstancesError("damaged", `${file} is damaged: it doesn't have the id in its seal`);
    const seal = findSeal(source);
    if (seal) await readSignatures(source, file, seal);
    const [address, found] = [this.#store.nameOf(hash), areNew ? undefined : await this.#store.lookUp(hash)];
    const forms = found?.copies.map(({ form }) => form) ?? [];
    if (this.#form !== PLAIN && forms.includes(PLAIN)) onWarning(`${address} is in the store without encryption too`);
    const risk = lateTokenRisk(listing.start.scope, listing.id);
    if (risk) onWarning(`${file} is unfinished: ${risk}`);
    const isStored = forms.includes(this.#form);
    const added = !isStored && !this.#uploads.has(hash);
    if (added) this.#uploads.set(hash, this.#upload(hash, source, size));
    await this.#uploads.get(hash);
    const signatures = await this.#store.addSignatures(
      hash,
      source.read(size, source.size - size),
      found?.signatures ?? [],
    );
    // A push that was cut short may have stored the run without listing it.
    if (added || (isStored && !(await this.#listedWith(listing)).has(hash))) {
      const hour = hourKey(listing.start.startedAt);
      this.#unlisted.set(hour, (this.#unlisted.get(hour) ?? new Map()).set(hash, listing));
    }
    return { file, id: `sha256:${hash}`, address, added, addedSignatures: signatures };
  }

  /** Resolves once every upload that has begun is whole, or has been called off. */
  async settle(): Promise<void> {
    await Promise.allSettled(this.#uploads.values());
  }

  async flush(): Promise<void> {
    const pages = [...this.#unlisted.values()];
    this.#unlisted.clear();
    await pMap(pages, (listings) => this.#store.catalog.add(this.#form, listings, this.#settings.recipients), {
      concurrency: 8,
    });
  }

  #upload(hash: string, source: ByteSource, size: number): Promise<void> {
    const { recipients, signal } = this.#settings;
    const write = (watch: Watch): Promise<void> => {
      const pieces = piecesOf(source, size, watch, "uploading");
      return this.#store.objects.write(copyKey(hash, this.#form), recipients?.encrypt(pieces) ?? pieces, size);
    };
    if (size <= LARGE_BYTES) return write({ signal });
    const written = this.#largeUploads.then(() => write(this.#settings));
    this.#largeUploads = written.catch(() => {});
    return written;
  }

  #listedWith({ start: { startedAt } }: Listing): Promise<Set<string>> {
    const read = async (): Promise<Set<string>> => {
      const hashes = new Set<string>();
      for await (const { form, runs } of this.#store.catalog.pages({ since: startedAt, until: startedAt }, () => {}))
        if (form === this.#form) for (const { hash } of runs) hashes.add(hash);
      return hashes;
    };
    const listed = this.#listed.get(hourKey(startedAt)) ?? read();
    this.#listed.set(hourKey(startedAt), listed);
    return listed;
  }
}
