// Slow to load: import this file only when a certificate is needed.
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { isIpAddress } from "../model/address.ts";
import { randomHex } from "../model/bytes.ts";
import type { Identity } from "../model/network.ts";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 60 * 60 * 1000;

export interface Authority {
  /** PEM. */
  readonly certificate: string;
  /** The identity of a server with this name or IP address. */
  identityFor(host: string): Promise<Identity>;
}

/** The authority's key can't be exported, so it ends with this process. The extensions are those Python 3.13 demands. */
export async function createAuthority(): Promise<Authority> {
  const [keys, serverKeys] = await Promise.all([generateKeys(false), generateKeys(true)]);
  const name = `CN=CodeInstances run ${randomHex(4)}`;
  const root = await x509.X509CertificateGenerator.createSelfSigned({
    ...commonFields(),
    name,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  const key = x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", serverKeys.privateKey), "PRIVATE KEY");

  async function issue(host: string): Promise<Identity> {
    const leaf = await x509.X509CertificateGenerator.create({
      ...commonFields(),
      subject: "CN=CodeInstances server",
      issuer: name,
      publicKey: serverKeys.publicKey,
      signingKey: keys.privateKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIpAddress(host) ? "ip" : "dns", value: bareHost(host) }]),
        await x509.AuthorityKeyIdentifierExtension.create(keys.publicKey),
      ],
    });
    return { certificate: leaf.toString("pem"), key };
  }

  const issued = new Map<string, Promise<Identity>>();
  return {
    certificate: `${root.toString("pem")}\n`,
    identityFor(host): Promise<Identity> {
      const identity = issued.get(host) ?? issue(host);
      issued.set(host, identity);
      return identity;
    },
  };
}

/** Without a name's final dot or an address's zone, which clients don't compare. */
function bareHost(host: string): string {
  return host.replace(/\.$|%.*$/, "");
}

function generateKeys(extractable: boolean): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey(ALGORITHM, extractable, ["sign", "verify"]);
}

function commonFields(): { serialNumber: string; notBefore: Date; notAfter: Date; signingAlgorithm: typeof ALGORITHM } {
  return {
    serialNumber: `01${randomHex(15)}`,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 365 * DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
}
