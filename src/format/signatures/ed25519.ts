import { concatBytes, encodeLatin1 } from "../../model/bytes.ts";

export const KEY_SIZE = 32;

/** WebCrypto takes a private key as PKCS #8, which for Ed25519 is these bytes and then the seed. */
const PKCS8_OPENING = encodeLatin1("\x30\x2e\x02\x01\0\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20");

export interface KeyPair {
  readonly publicKey: Uint8Array;
  readonly seed: Uint8Array;
}

export async function generateKeyPair(): Promise<KeyPair> {
  const pair = (await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"])) as CryptoKeyPair;
  const pkcs8 = await crypto.subtle.exportKey("pkcs8", pair.privateKey);
  return {
    publicKey: new Uint8Array(await crypto.subtle.exportKey("raw", pair.publicKey)),
    seed: new Uint8Array(pkcs8, PKCS8_OPENING.length, KEY_SIZE),
  };
}

export async function signEd25519(seed: Uint8Array, message: Uint8Array): Promise<Uint8Array> {
  const pkcs8 = new Uint8Array(concatBytes([PKCS8_OPENING, seed]));
  const key = await crypto.subtle.importKey("pkcs8", pkcs8, "Ed25519", false, ["sign"]);
  return new Uint8Array(await crypto.subtle.sign("Ed25519", key, new Uint8Array(message)));
}

/** False, too, for bytes that are no key or no signature. */
export async function verifyEd25519(
  publicKey: Uint8Array,
  signature: Uint8Array,
  message: Uint8Array,
): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey("raw", new Uint8Array(publicKey), "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", key, new Uint8Array(signature), new Uint8Array(message));
  } catch {
    return false;
  }
}
