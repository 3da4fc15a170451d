import { concatBytes, decodeBase64, encodeLatin1 } from "../../model/bytes.ts";

const MAGIC = 0xfeedfeed;
const VERSION = 2;
const TRUSTED_CERTIFICATE = 2;
/** The checksum starts with the customary password in UTF-16BE, and a phrase that the format fixes. */
const CHECKSUM_PREFIX = encodeLatin1(`${"changeit".replace(/./g, "\0$&")}Mighty Aphrodite`);

/** The certificates in PEM text, as a JKS key store. */
export async function javaTrustStore(pem: string): Promise<Uint8Array> {
  const certificates = (pem.match(/(?<=BEGIN CERTIFICATE-----)[^-]+/g) ?? []).map(decodeBase64);
  const entries = certificates.flatMap((certificate, index) => [
    integer(TRUSTED_CERTIFICATE),
    text(`root-${index}`),
    // The time at which it was added.
    new Uint8Array(8),
    text("X.509"),
    integer(certificate.length),
    certificate,
  ]);
  const store = concatBytes([integer(MAGIC), integer(VERSION), integer(certificates.length), ...entries]);
  const checksum = await crypto.subtle.digest("SHA-1", new Uint8Array(concatBytes([CHECKSUM_PREFIX, store])));
  return concatBytes([store, new Uint8Array(checksum)]);
}

function integer(value: number): Uint8Array {
  return Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
}

function text(ascii: string): Uint8Array {
  return Uint8Array.of(0, ascii.length, ...encodeLatin1(ascii));
}
