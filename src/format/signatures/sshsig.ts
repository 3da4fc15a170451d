// OpenSSH's signature format, as `ssh-keygen -Y sign` writes it. Only Ed25519, and only in our namespace.
import { concatBytes, encodeLatin1, equalBytes } from "../../model/bytes.ts";
import { type KeyPair, signEd25519, verifyEd25519 } from "./ed25519.ts";
import { decodePublicKey, encodePublicKey, KEY_TYPE } from "./public-key.ts";
import { SshReader, sshStrings } from "./ssh-encoding.ts";

export const NAMESPACE = "codeinstances";

const MAGIC = encodeLatin1("SSHSIG");
const VERSION = Uint8Array.of(0, 0, 0, 1);
const SIGNATURE_SIZE = 64;

type Hash = "sha256" | "sha512";

export async function createSshsig({ publicKey, seed }: KeyPair, message: Uint8Array): Promise<Uint8Array> {
  return encode(publicKey, "sha512", await signEd25519(seed, await signedBytes("sha512", message)));
}

/** The public key that signed the message, or undefined if this is no valid signature of it. */
export async function signerOf(sshsig: Uint8Array, message: Uint8Array): Promise<Uint8Array | undefined> {
  const reader = new SshReader(sshsig.subarray(MAGIC.length + VERSION.length));
  const publicKey = decodePublicKey(reader.string())?.bytes;
  const [_namespace, _reserved, hash] = [reader.text(), reader.text(), reader.text()];
  const signature = sshsig.subarray(-SIGNATURE_SIZE);
  if (!publicKey || (hash !== "sha256" && hash !== "sha512")) return undefined;
  // Every other byte has one right value.
  if (!equalBytes(sshsig, encode(publicKey, hash, signature))) return undefined;
  return (await verifyEd25519(publicKey, signature, await signedBytes(hash, message))) ? publicKey : undefined;
}

function encode(publicKey: Uint8Array, hash: Hash, signature: Uint8Array): Uint8Array {
  const fields = sshStrings(encodePublicKey(publicKey), NAMESPACE, "", hash, sshStrings(KEY_TYPE, signature));
  return concatBytes([MAGIC, VERSION, fields]);
}

async function signedBytes(hash: Hash, message: Uint8Array): Promise<Uint8Array> {
  const digest = await crypto.subtle.digest(hash === "sha256" ? "SHA-256" : "SHA-512", new Uint8Array(message));
  return concatBytes([MAGIC, sshStrings(NAMESPACE, "", hash, new Uint8Array(digest))]);
}
