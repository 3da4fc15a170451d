import { CodeInstancesError } from "../../model/errors.ts";
import type { Files } from "../../model/files.ts";
import { fileNameOf } from "../../model/paths.ts";
import { generateKeyPair } from "./ed25519.ts";
import { formatPrivateKey } from "./key-file.ts";
import { fingerprintOf, formatPublicKey } from "./public-key.ts";
import { NAMESPACE } from "./sshsig.ts";

const NOT_IN_NAME = /[\s\p{Cc}"#,*?!]/gu;

export interface CreatedKey {
  readonly publicKey: string;
  readonly fingerprint: string;
  /** The line that makes a trust file accept it. */
  readonly allowedSigner: string;
}

/** Writes `path` and `path.pub`, or neither. The signer's name is the file's, unless one is given. */
export async function createKey(files: Files, path: string, name?: string): Promise<CreatedKey> {
  const signer = name ?? fileNameOf(path).replace(NOT_IN_NAME, "-");
  if (name !== undefined && (name === "" || name.search(NOT_IN_NAME) >= 0)) {
    const rule = `one word without any of " # , * ? !, such as ci@example.com`;
    throw new CodeInstancesError("usage", `a signer's name is ${rule}, not "${name}"`);
  }
  const pair = await generateKeyPair();
  const publicKey = formatPublicKey(pair.publicKey);
  files.writeNew([
    { path, content: formatPrivateKey(pair, signer), mode: 0o600 },
    { path: `${path}.pub`, content: `${publicKey} ${signer}\n`, mode: 0o644 },
  ]);
  const allowedSigner = `${signer} namespaces="${NAMESPACE}" ${publicKey}`;
  return { publicKey, fingerprint: await fingerprintOf(pair.publicKey), allowedSigner };
}
