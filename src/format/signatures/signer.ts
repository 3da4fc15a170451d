import { decodeLatin1, encodeUtf8, equalBytes, NO_BYTES } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Files } from "../../model/files.ts";
import type { Runtime } from "../../model/runtime.ts";
import { type KeyFile, parseKeyFile } from "./key-file.ts";
import { type KeyOptions, signWithSshKeygen } from "./ssh-keygen.ts";
import { createSshsig, signerOf } from "./sshsig.ts";

export interface Signer {
  readonly publicKey: Uint8Array;
  /** Signs these now and remembers the signatures, so that a passphrase is asked for once. */
  prepare(messages: readonly Uint8Array[]): Promise<void>;
  /** An SSHSIG that has been checked. */
  sign(message: Uint8Array): Promise<Uint8Array>;
  /** Throws unless the key can sign right now. */
  check(): Promise<void>;
}

export async function openSigner(runtime: Runtime, path: string, options: KeyOptions = {}): Promise<Signer> {
  const key = readKey(runtime.files, path);
  const prepared = new Map<string, Uint8Array | undefined>();

  async function prepare(messages: readonly Uint8Array[]): Promise<void> {
    const missing = messages.filter((message) => !prepared.has(decodeLatin1(message)));
    if (key.kind === "private" || missing.length === 0) return;
    const signatures = await signWithSshKeygen(runtime, { ...key, ...options, name: path }, missing);
    for (const [index, message] of missing.entries()) prepared.set(decodeLatin1(message), signatures[index]);
  }

  async function sign(message: Uint8Array): Promise<Uint8Array> {
    await prepare([message]);
    const sshsig =
      key.kind === "private" ? await createSshsig(key, message) : (prepared.get(decodeLatin1(message)) ?? NO_BYTES);
    if (equalBytes((await signerOf(sshsig, message)) ?? NO_BYTES, key.publicKey)) return sshsig;
    throw new CodeInstancesError("usage", `${path} is a damaged OpenSSH key: its two halves don't match`);
  }

  const check = async (): Promise<void> => void (await sign(encodeUtf8("a check of the key, and no seal")));
  if (key.kind === "private") await check();
  return { publicKey: key.publicKey, prepare, sign, check };
}

/** As for git, `KEY.pub` stands for the `KEY` beside it, if that is its private half. */
function readKey(files: Files, path: string): KeyFile {
  const key = parseKeyFile(files.read(path), path);
  if (key.kind !== "public" || !path.endsWith(".pub")) return key;
  try {
    const beside = parseKeyFile(files.read(path.slice(0, -".pub".length)), path);
    return equalBytes(beside.publicKey, key.publicKey) ? beside : key;
  } catch (error) {
    if (error instanceof CodeInstancesError) return key;
    throw error;
  }
}
