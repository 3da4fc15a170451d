import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { fileNameOf, folderOf, joinPath } from "../model/paths.ts";
import type { Runtime } from "../model/runtime.ts";
import { idPrefixIn, isS3Address } from "../model/store-address.ts";
import type { Watch } from "../model/watch.ts";
import type { Identities } from "./encryption.ts";
import { folderObjects } from "./folder-objects.ts";
import { isFolderStore, type Reading } from "./reading.ts";
import { type Decrypt, Store } from "./store.ts";

/** Where a run is, before anyone has looked. */
export interface RunAddress {
  readonly store: Store;
  readonly prefix: string;
}

/** The stores and keys that one job uses. Each store is connected to once. */
export class Stores {
  readonly #runtime: Runtime;
  readonly #reading: Reading;
  readonly #opened = new Map<string, Promise<Store>>();
  #identities: Promise<Identities> | undefined;

  constructor(runtime: Runtime, reading: Reading) {
    this.#runtime = runtime;
    this.#reading = reading;
  }

  /** Without an address, the default store. */
  async at(given?: string): Promise<Store> {
    const address = tidied(given ?? this.#reading.store ?? (await this.#runtime.storeFiles()).defaultStore);
    const store = this.#opened.get(address) ?? this.#connect(address);
    this.#opened.set(address, store);
    return store;
  }

  /** Undefined if the path can't name a stored run. An id by itself is looked for in the default store. */
  async locate(path: string): Promise<RunAddress | undefined> {
    const { files } = this.#runtime;
    if (isS3Address(path)) {
      const parts = partsOf(path);
      const prefix = parts.length > 1 ? idPrefixIn(parts.pop() ?? "") : undefined;
      return prefix === undefined ? undefined : { store: await this.at(`s3://${parts.join("/")}`), prefix };
    }
    const prefix = idPrefixIn(fileNameOf(path));
    if (prefix === undefined) return undefined;
    if (isFolderStore(files, folderOf(path))) return { store: await this.at(folderOf(path)), prefix };
    const store = idPrefixIn(path) === undefined ? undefined : await this.at();
    return store && (this.#reading.store !== undefined || isFolderStore(files, store.address))
      ? { store, prefix }
      : undefined;
  }

  /** Undefined if the path names no stored run. */
  async open(path: string, watch: Watch, decrypt: Decrypt = this.decrypt): Promise<ByteSource | undefined> {
    const found = await this.locate(path);
    if (found) return found.store.open(found.prefix, decrypt, watch);
    if (!isS3Address(path)) return undefined;
    throw new CodeInstancesError("usage", `${path} names no run: add the start of its id, as ls shows it`);
  }

  readonly identities = (): Promise<Identities> => {
    const { identity = [] } = this.#reading;
    this.#identities ??= import("./encryption.ts").then(
      ({ Identities }) => new Identities(this.#runtime.files, identity),
    );
    return this.#identities;
  };

  /** Closes the encrypted file. What it holds is never under a name on the disk. */
  readonly decrypt = async (source: ByteSource, name: string): Promise<ByteSource> => {
    try {
      const [identities, { ciphertextOf }] = await Promise.all([this.identities(), import("./encryption.ts")]);
      return await (await this.#runtime.storeFiles()).unnamed(identities.decrypt(ciphertextOf(source, name), name));
    } finally {
      source.close();
    }
  };

  async #connect(address: string): Promise<Store> {
    const [{ files }, storeFiles] = [this.#runtime, await this.#runtime.storeFiles()];
    if (!isS3Address(address)) return new Store(address, folderObjects(files, storeFiles, address));
    if (storeFiles.staged)
      return new Store(address, folderObjects(files, storeFiles, stagedAt(storeFiles.staged, address)));
    const { S3Objects } = await import("./s3/s3-objects.ts");
    return new Store(address, new S3Objects(storeFiles, partsOf(address), this.#reading.signal));
  }
}

/** Where the copy of an S3 store is, in a folder of such copies. */
export function stagedAt(folder: string, address: string): string {
  return joinPath(folder, ...partsOf(address));
}

function tidied(address: string): string {
  if (isS3Address(address)) return `s3://${partsOf(address).join("/")}`;
  if (!/^[a-z][a-z\d+.-]+:\/\//i.test(address)) return address.replace(/(?<=.)\/+$/, "");
  const problem = "a store is a folder or s3://BUCKET/PREFIX, and AWS_ENDPOINT_URL names a server other than Amazon's";
  // The rest may hold a password.
  throw new CodeInstancesError("usage", `${address.split("//")[0]}// is no store's address: ${problem}`);
}

/** The bucket, and then each folder of the prefix. */
function partsOf(address: string): string[] {
  const parts = address.slice("s3://".length).split("/").filter(Boolean);
  if (/^[\w.-]+$/.test(parts[0] ?? "") && !parts.some((part) => /^\.\.?$/.test(part))) return parts;
  throw new CodeInstancesError("usage", "an S3 address is s3://BUCKET/PREFIX, with no key, port, . or .. in it");
}
