import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import type { PrivateKeys } from "../model/secret-variable.ts";

const ENCODINGS: Readonly<Record<string, "pkcs1" | "pkcs8" | "sec1">> = {
  "PRIVATE KEY": "pkcs8",
  "RSA PRIVATE KEY": "pkcs1",
  "EC PRIVATE KEY": "sec1",
};
/** The kind comes from a file, and a larger key takes minutes to make. */
const MOST_RSA_BITS = 4096;

export const privateKeys: PrivateKeys = {
  kindOf(pem): string | undefined {
    // OpenSSL would ask the terminal for an encrypted key's passphrase.
    if (pem.includes("ENCRYPTED")) return undefined;
    try {
      const { asymmetricKeyType, asymmetricKeyDetails: details } = createPrivateKey(pem);
      return [asymmetricKeyType, details?.modulusLength ?? details?.namedCurve ?? []].flat().join(" ");
    } catch {
      return undefined;
    }
  },
  make(kind, label): string | undefined {
    const type = ENCODINGS[label];
    try {
      return type && generate(kind)?.export({ type, format: "pem" }).toString();
    } catch {
      return undefined;
    }
  },
};

function generate(kind: string): KeyObject | undefined {
  const [type, detail = ""] = kind.split(" ");
  switch (type) {
    case "rsa":
      return generateKeyPairSync(type, { modulusLength: Math.min(Number(detail), MOST_RSA_BITS) }).privateKey;
    case "ec":
      return generateKeyPairSync(type, { namedCurve: detail }).privateKey;
    case "ed25519":
      return generateKeyPairSync(type).privateKey;
    default:
      return undefined;
  }
}
