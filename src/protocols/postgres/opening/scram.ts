// The client's side of SCRAM-SHA-256 (RFC 5802 and 7677), with the channel binding of RFC 5929.
import {
  concatBytes,
  decodeBase64,
  decodeLatin1,
  encodeBase64,
  encodeLatin1,
  encodeUtf8,
  NO_BYTES,
  randomHex,
  textOf,
} from "../../../model/bytes.ts";
import { SCRAM, SCRAM_PLUS } from "../../../wire/postgres/authentication.ts";

/** PostgreSQL's default is 4,096. A server that asks for far more would keep us busy for as long as it liked. */
const MOST_ITERATIONS = 10_000_000;
const SERVER_FIRST = /^r=([^,]+),s=([A-Za-z0-9+/]+={0,2}),i=([1-9]\d*)(?:,|$)/;
/** The object identifiers of RSA and ECDSA signatures, up to the byte that names the hash. */
const [RSA, ECDSA] = ["\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x01", "\x06\x08\x2a\x86\x48\xce\x3d\x04\x03"];
const HASH_OF_SIGNATURE = Object.entries({
  [`${RSA}\x05`]: "SHA-256",
  [`${RSA}\x0b`]: "SHA-256",
  [`${RSA}\x0c`]: "SHA-384",
  [`${RSA}\x0d`]: "SHA-512",
  [`${ECDSA}\x02`]: "SHA-256",
  [`${ECDSA}\x03`]: "SHA-384",
  [`${ECDSA}\x04`]: "SHA-512",
});
/** A certificate names its signature's kind right after its version and serial number. */
const SIGNATURE_WITHIN_BYTES = 64;

export interface Scram {
  readonly mechanism: string;
  readonly first: string;
  /** Our proof, and the message by which the server must then prove that it knows the password too. */
  answer(serverFirst: string): Promise<{ readonly final: string; readonly expected: string }>;
}

/** Given the server's `certificate`, the login holds only on a connection that ends at its owner. */
export async function startScram(
  password: Uint8Array,
  certificate: Uint8Array | undefined,
  nonce = randomHex(18),
  user = "",
): Promise<Scram> {
  const binding = certificate && (await bindingOf(certificate));
  const header = binding ? "p=tls-server-end-point,," : "n,,";
  const bare = `n=${user},r=${nonce}`;
  async function answer(serverFirst: string): ReturnType<Scram["answer"]> {
    const [, bothNonces = "", salt = "", count] = SERVER_FIRST.exec(serverFirst) ?? [];
    const iterations = Number(count);
    if (!bothNonces.startsWith(nonce) || !(iterations <= MOST_ITERATIONS))
      throw new Error("the server's SCRAM challenge is malformed, or asks for over ten million iterations");
    const key = await crypto.subtle.importKey("raw", copy(prepared(password)), "PBKDF2", false, ["deriveBits"]);
    const derivation = { name: "PBKDF2", hash: "SHA-256", salt: copy(decodeBase64(salt)), iterations };
    const salted = new Uint8Array(await crypto.subtle.deriveBits(derivation, key, 256));
    const unproven = `c=${encodeBase64(concatBytes([encodeLatin1(header), binding ?? NO_BYTES]))},r=${bothNonces}`;
    const signed = `${bare},${serverFirst},${unproven}`;
    const clientKey = await hmac(salted, "Client Key");
    const signature = await hmac(await digest("SHA-256", clientKey), signed);
    const proof = clientKey.map((byte, index) => byte ^ (signature[index] ?? 0));
    const expected = `v=${encodeBase64(await hmac(await hmac(salted, "Server Key"), signed))}`;
    return { final: `${unproven},p=${encodeBase64(proof)}`, expected };
  }
  return { mechanism: binding ? SCRAM_PLUS : SCRAM, first: header + bare, answer };
}

/** Undefined for a kind of signature that has no such hash, as Ed25519. */
async function bindingOf(certificate: Uint8Array): Promise<Uint8Array | undefined> {
  const start = decodeLatin1(certificate.subarray(0, SIGNATURE_WITHIN_BYTES));
  const hash = HASH_OF_SIGNATURE.find(([identifier]) => start.includes(identifier))?.[1];
  return hash === undefined ? undefined : digest(hash, certificate);
}

/** SASLprep (RFC 4013). Like the server, we take the password as it is if it isn't UTF-8 or has a forbidden character. */
function prepared(password: Uint8Array): Uint8Array {
  const mapped = textOf(password)
    ?.replace(/[\p{Zs}\u200b]/gu, " ")
    .replace(/[\u00ad\u1806\u200c\u2060\ufeff]|\u200d|\u034f|[\u180b-\u180d]|[\ufe00-\ufe0f]/gu, "");
  // Emoji came after Unicode 3.2, to which SASLprep keeps, and so count as unassigned.
  const isAllowed = mapped && !/[\p{C}\p{Zl}\p{Zp}\ufffd\u{1f000}-\u{1ffff}]/u.test(mapped);
  return isAllowed ? encodeUtf8(mapped.normalize("NFKC")) : password;
}

async function hmac(key: Uint8Array, text: string): Promise<Uint8Array> {
  const imported = await crypto.subtle.importKey("raw", copy(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  return new Uint8Array(await crypto.subtle.sign("HMAC", imported, copy(encodeLatin1(text))));
}

async function digest(hash: string, bytes: Uint8Array): Promise<Uint8Array> {
  return new Uint8Array(await crypto.subtle.digest(hash, copy(bytes)));
}

/** WebCrypto's types take no view that might be of shared memory. */
function copy(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  return new Uint8Array(bytes);
}
