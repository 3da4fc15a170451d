import { concatBytes, encodeLatin1, encodeUtf8, equalBytes } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { decodeTextFile } from "../text-file.ts";
import { KEY_SIZE, type KeyPair } from "./ed25519.ts";
import {
  decodePublicKey,
  encodePublicKey,
  formatPublicKey,
  KEY_TYPE,
  type PublicKey,
  parsePublicKey,
} from "./public-key.ts";
import { armor, SshReader, sshStrings, unarmor } from "./ssh-encoding.ts";

const LABEL = "OPENSSH PRIVATE KEY";
const MAGIC = encodeLatin1("openssh-key-v1\0");
const BLOCK_SIZE = 8;
const ADVICE = "make one with codeinstances keygen";

/** A key that we can't sign with ourselves. `text` is its file as ssh-keygen wants it, with no BOM or CRLF. */
export interface LockedKey {
  readonly kind: "encrypted" | "public";
  readonly publicKey: Uint8Array;
  readonly text: string;
}

export type KeyFile = LockedKey | ({ readonly kind: "private" } & KeyPair);

/** No error quotes the file, which may hold a secret. */
export function parseKeyFile(content: Uint8Array, name: string): KeyFile {
  const text = decodeTextFile(content);
  if (text.includes(LABEL)) return parsePrivateKey(text, name);
  const key = parsePublicKey(text.replace(/^[ \t]*#.*/gm, ""));
  if (key) {
    const publicKey = ed25519Bytes(key, name);
    return { kind: "public", publicKey, text: `${formatPublicKey(publicKey)}\n` };
  }
  if (text.trim() === "") throw unusable(name, "is empty");
  const what = /-----BEGIN [A-Z ]*KEY-----/.test(text) ? "is a PEM key, not" : "is not";
  throw unusable(name, `${what} an OpenSSH key: ${ADVICE}`);
}

function parsePrivateKey(text: string, name: string): KeyFile {
  const broken = unusable(name, "is a damaged OpenSSH key: part of it is missing or changed");
  const bytes = unarmor(LABEL, text);
  if (!bytes) throw broken;
  const file = new SshReader(bytes);
  const [magic, cipher, kdf, _kdfOptions] = [file.take(MAGIC.length), file.text(), file.text(), file.string()];
  const [count, key, secret] = [file.number(), decodePublicKey(file.string()), new SshReader(file.string())];
  if (file.overran || !equalBytes(magic, MAGIC) || count !== 1 || !key) throw broken;
  if (kdf !== (cipher === "none" ? "none" : "bcrypt")) throw broken;
  const publicKey = ed25519Bytes(key, name);
  if (cipher !== "none") return { kind: "encrypted", publicKey, text: armor(LABEL, bytes) };
  const [_checks, type, _publicKey, pair] = [secret.take(8), secret.text(), secret.string(), secret.string()];
  if (type !== KEY_TYPE || !equalBytes(pair.subarray(KEY_SIZE), publicKey)) throw broken;
  return { kind: "private", publicKey, seed: pair.subarray(0, KEY_SIZE) };
}

/** Without a passphrase. */
export function formatPrivateKey({ publicKey, seed }: KeyPair, comment: string): string {
  const check = crypto.getRandomValues(new Uint8Array(4));
  const fields = sshStrings(KEY_TYPE, publicKey, concatBytes([seed, publicKey]), encodeUtf8(comment));
  const padding = Uint8Array.from({ length: -fields.length & (BLOCK_SIZE - 1) }, (_, index) => index + 1);
  const keys = sshStrings(encodePublicKey(publicKey), concatBytes([check, check, fields, padding]));
  return armor(LABEL, concatBytes([MAGIC, sshStrings("none", "none", ""), Uint8Array.of(0, 0, 0, 1), keys]));
}

function ed25519Bytes({ type, bytes }: PublicKey, name: string): Uint8Array {
  if (!bytes) throw unusable(name, `is a key of type ${type}, and only ${KEY_TYPE} keys can sign: ${ADVICE}`);
  return bytes;
}

function unusable(name: string, why: string): CodeInstancesError {
  return new CodeInstancesError("usage", `${name} ${why}`);
}
