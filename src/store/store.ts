import { findSeal, SEAL_SIZE } from "../format/seal.ts";
import { SIGNATURE_FRAME_SIZE } from "../format/signatures/signature-frame.ts";
import { concatBytes, encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError, OptionError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import { pathInside } from "../model/paths.ts";
import type { Watch } from "../model/watch.ts";
import { Catalog } from "./catalog.ts";
import { BY_ID, PLAIN, type RunKey, readRunKey, signatureKey } from "./layout.ts";
import type { Objects } from "./objects.ts";
import { followedBy, hashOf, piecesOf, readAndClose } from "./pieces.ts";

/** Among a million runs, two share this many digits about once in 500 stores. */
const SHORT_ID = 12;

/** Hashed after the bytes of a file that has no seal. A file that lacks only its seal would otherwise have the finished run's id. */
const UNFINISHED = encodeUtf8("unfinished");

/** The objects of one run. */
export interface StoredRun {
  readonly hash: string;
  /** The one that isn't encrypted comes first. */
  readonly copies: readonly RunKey[];
  readonly signatures: readonly RunKey[];
}

/** Takes an encrypted file, closes it, and gives what it holds. */
export type Decrypt = (source: ByteSource, name: string) => Promise<ByteSource>;

/** The runs at one address, by their ids. */
export class Store {
  readonly address: string;
  readonly objects: Objects;
  readonly catalog: Catalog;
  readonly #found = new Map<string, Promise<StoredRun>>();

  constructor(address: string, objects: Objects) {
    this.address = address;
    this.objects = objects;
    this.catalog = new Catalog(objects, address);
  }

  nameOf(hash: string, isWhole = false): string {
    return pathInside(this.address, isWhole ? hash : hash.slice(0, SHORT_ID));
  }

  async hasRuns(): Promise<boolean> {
    for await (const _ of this.objects.list(BY_ID)) return true;
    return false;
  }

  /** Undefined if no run's id starts like this. */
  async lookUp(prefix: string): Promise<StoredRun | undefined> {
    const keys: RunKey[] = [];
    for await (const { key } of this.objects.list(BY_ID + prefix)) {
      const [found, first] = [readRunKey(key), keys[0]];
      if (found && first && found.hash !== first.hash) {
        const problem = `fits more than one run, such as ${first.hash} and ${found.hash}`;
        throw new CodeInstancesError("usage", `${pathInside(this.address, prefix)} ${problem}`);
      }
      if (found) keys.push(found);
    }
    const copies = keys.filter(({ form }) => form).sort((a, b) => Number(b.form === PLAIN) - Number(a.form === PLAIN));
    const signatures = keys.filter(
      (key, at) => key.signature && keys.findIndex((one) => one.signature === key.signature) === at,
    );
    return copies[0] && { hash: copies[0].hash, copies, signatures };
  }

  find(prefix: string): Promise<StoredRun> {
    const missing = (): never => {
      throw new CodeInstancesError("file", `there is no run ${prefix} in ${this.address}`);
    };
    const found = this.#found.get(prefix) ?? this.lookUp(prefix).then((run) => run ?? missing());
    this.#found.set(prefix, found);
    return found;
  }

  /** Brings a run into the cache. */
  async fetch(prefix: string): Promise<void> {
    const [copy] = (await this.find(prefix)).copies;
    if (copy) (await this.objects.open(copy.key)).close();
  }

  /** The run's file with all of its signatures, checked against its id. */
  async open(prefix: string, decrypt: Decrypt, watch: Watch): Promise<ByteSource> {
    const { hash, copies, signatures } = await this.find(prefix);
    const frames = await Promise.all(signatures.map((signature) => this.#readSignature(signature)));
    let lackOfKey: unknown;
    for (const copy of copies) {
      try {
        return followedBy(await this.#openCopy(copy, this.nameOf(hash), decrypt, watch), concatBytes(frames));
      } catch (error) {
        if (error instanceof CodeInstancesError && error.code === "damaged") this.objects.uncache(copy.key);
        if (!(error instanceof OptionError)) throw error;
        lackOfKey = error;
      }
    }
    throw lackOfKey;
  }

  /** Each signature is an object of its own, so that none can take another's place. Gives how many were new. */
  async addSignatures(hash: string, frames: Uint8Array, known: readonly RunKey[]): Promise<number> {
    let added = 0;
    for (let at = 0; at < frames.length; at += SIGNATURE_FRAME_SIZE) {
      const frame = frames.subarray(at, at + SIGNATURE_FRAME_SIZE);
      const name = await signatureName(frame);
      if (known.some(({ signature }) => signature === name)) continue;
      await this.objects.write(signatureKey(hash, known.length + added++, name), [frame], frame.length);
    }
    return added;
  }

  async #openCopy({ key, hash, form }: RunKey, name: string, decrypt: Decrypt, watch: Watch): Promise<ByteSource> {
    const stored = await this.objects.open(key, (done, total) =>
      watch.onProgress?.({ phase: "downloading", done, total }),
    );
    const source = form === PLAIN ? stored : await decrypt(stored, name);
    try {
      if ((await identify(source, watch)).hash === hash) return source;
      throw new CodeInstancesError("damaged", `${name} is damaged: what the store holds doesn't have that id`);
    } catch (error) {
      source.close();
      throw error;
    }
  }

  async #readSignature({ key, signature }: RunKey): Promise<Uint8Array> {
    const frame = readAndClose(await this.objects.open(key));
    if ((await signatureName(frame)) === signature) return frame;
    this.objects.uncache(key);
    throw new CodeInstancesError("damaged", `${pathInside(this.address, key)} is damaged`);
  }
}

export interface Identified {
  /** Of all that is before the seal, which makes it the run's id. */
  readonly hash: string | undefined;
  /** Where its signatures begin. */
  readonly size: number;
}

/** The hash is undefined if the seal gives another. */
export async function identify(source: ByteSource, watch: Watch): Promise<Identified> {
  const seal = findSeal(source);
  if (!seal)
    return { hash: await hashOf(piecesOf(followedBy(source, UNFINISHED), undefined, watch)), size: source.size };
  const hash = await hashOf(piecesOf(source, seal.offset, watch));
  return { hash: seal.id === `sha256:${hash}` ? hash : undefined, size: seal.offset + SEAL_SIZE };
}

async function signatureName(frame: Uint8Array): Promise<string> {
  return (await hashOf([frame])).slice(0, 16);
}
