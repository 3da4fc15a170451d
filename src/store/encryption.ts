// Encryption in the age format: https://age-encryption.org/v1.
import { armor, Decrypter, Encrypter } from "age-encryption";
import { decodeUtf8, encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError, messageOf, OptionError } from "../model/errors.ts";
import type { ByteSource, Files } from "../model/files.ts";
import type { Pieces } from "../model/store-files.ts";
import { hashOf, piecesOf } from "./pieces.ts";

/** An armored file is decoded whole. */
const LARGEST_ARMORED = 64 * 1024 * 1024;

export interface Recipients {
  /** The same for the same recipients, so that a run is stored once for them. */
  readonly tag: string;
  encrypt(pieces: Pieces): AsyncIterable<Uint8Array>;
}

export async function recipientsOf(given: readonly string[]): Promise<Recipients> {
  const keys = [...new Set(given.map((key) => key.trim().toLowerCase()))].sort();
  const encrypter = new Encrypter();
  for (const key of keys) {
    try {
      encrypter.addRecipient(key);
    } catch {
      // It may be a secret key that was pasted by mistake, so it isn't shown.
      const what = key.startsWith("age-secret-key")
        ? "a secret key"
        : key.startsWith("age1")
          ? "a damaged one"
          : "something else";
      throw new OptionError("encryptTo", `takes a public key of age, which starts with age1, and was given ${what}`);
    }
  }
  return {
    tag: (await hashOf([encodeUtf8(keys.join("\n"))])).slice(0, 8),
    async *encrypt(pieces): AsyncGenerator<Uint8Array> {
      yield* await encrypter.encrypt(streamOf(pieces));
    },
  };
}

/** The secret keys in some files, as age-keygen writes them. */
export class Identities {
  readonly #decrypter = new Decrypter();
  readonly #count: number;

  constructor(files: Files, paths: readonly string[]) {
    this.#count = paths.length;
    for (const path of paths) {
      const lines = decodeUtf8(files.read(path)).split("\n");
      const keys = lines.map((line) => line.trim().toUpperCase()).filter((line) => line.startsWith("AGE-SECRET-KEY-"));
      if (keys.length === 0)
        throw new OptionError("identity", `${path} holds no line that starts with AGE-SECRET-KEY-`);
      try {
        for (const key of keys) this.#decrypter.addIdentity(key);
      } catch {
        throw new OptionError("identity", `${path} holds a damaged key`);
      }
    }
  }

  /** Throws an `OptionError` if none of the keys fits. */
  async *decrypt(pieces: Pieces, name: string): AsyncGenerator<Uint8Array> {
    try {
      yield* await this.#decrypter.decrypt(streamOf(pieces));
    } catch (error) {
      if (error instanceof CodeInstancesError || Object(error).name === "AbortError") throw error;
      if (messageOf(error).startsWith("no identity matched")) throw this.lackOfKey(`${name} is`);
      throw new CodeInstancesError("damaged", `${name} is damaged: it can't be decrypted (${messageOf(error)})`);
    }
  }

  /** The error for what none of the keys opens. `subject` begins its sentence, as in `3 runs are`. */
  lackOfKey(subject: string): OptionError {
    return new OptionError("identity", "has no key that fits", ({ name, toGive }) =>
      this.#count === 0
        ? `${subject} encrypted: give ${toGive("identity")}`
        : `${subject} encrypted for other keys than those of ${name("identity")}`,
    );
  }
}

/** The bytes of a file that `age` wrote, with or without `--armor`. */
export async function* ciphertextOf(source: ByteSource, name: string): AsyncGenerator<Uint8Array> {
  if (source.read(0, 3).join() === encodeUtf8("age").join()) return yield* piecesOf(source);
  if (source.size > LARGEST_ARMORED)
    throw new CodeInstancesError("limit", `${name} is armored and over 64 MiB: decrypt it with the age command`);
  yield armor.decode(decodeUtf8(source.read(0, source.size)));
}

function streamOf(pieces: Pieces): ReadableStream<Uint8Array> {
  const iterator = (async function* () {
    yield* pieces;
  })();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}
