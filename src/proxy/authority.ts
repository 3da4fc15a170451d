// Slow to load: import this file only when a certificate is needed.
import "./host-globals.ts";
import "reflect-metadata";
import * as x509 from "@peculiar/x509";
import { isIpAddress } from "../model/address.ts";
import type { Authority } from "../model/authority.ts";
import { randomHex } from "../model/bytes.ts";
import type { Identity } from "../model/network.ts";
import { restoreHostGlobals } from "./host-globals.ts";

restoreHostGlobals();

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 24 * 60 * 60 * 1000;

/** All PEM. */
export interface SavedAuthority {
  readonly certificate: string;
  readonly key: string;
  readonly serverKey: string;
  readonly serverPublicKey: string;
}

interface Root {
  readonly certificate: x509.X509Certificate;
  readonly signingKey: CryptoKey;
  /** One pair serves every host. */
  readonly serverKey: string;
  readonly serverPublicKey: x509.PublicKey;
  readonly notAfter: Date;
}

/** The authority's key can't be exported, so it ends with this process. */
export async function createAuthority(): Promise<Authority> {
  return authorityOver(await createRoot(false, 365));
}

/** Its key may outlive this process, so it lasts only a week. */
export async function createSavedAuthority(): Promise<SavedAuthority> {
  const { certificate, signingKey, serverKey, serverPublicKey } = await createRoot(true, 7);
  return {
    certificate: `${certificate.toString("pem")}\n`,
    key: await privatePem(signingKey),
    serverKey,
    serverPublicKey: serverPublicKey.toString("pem"),
  };
}

export async function restoreAuthority(saved: SavedAuthority): Promise<Authority> {
  const certificate = new x509.X509Certificate(saved.certificate);
  const key = x509.PemConverter.decodeFirst(saved.key);
  return authorityOver({
    certificate,
    signingKey: await crypto.subtle.importKey("pkcs8", key, ALGORITHM, false, ["sign"]),
    serverKey: saved.serverKey,
    serverPublicKey: new x509.PublicKey(saved.serverPublicKey),
    notAfter: certificate.notAfter,
  });
}

/** The extensions, here and in each server's certificate, are those that Python 3.13 demands. */
async function createRoot(extractable: boolean, days: number): Promise<Root> {
  const [keys, serverKeys] = await Promise.all([generateKeys(extractable), generateKeys(true)]);
  const notAfter = new Date(Date.now() + days * DAY_MS);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned({
    ...commonFields(),
    notAfter,
    name: `CN=CodeInstances run ${randomHex(4)}`,
    keys,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
      await x509.SubjectKeyIdentifierExtension.create(keys.publicKey),
    ],
  });
  return {
    certificate,
    signingKey: keys.privateKey,
    serverKey: await privatePem(serverKeys.privateKey),
    serverPublicKey: await x509.PublicKey.create(serverKeys.publicKey),
    notAfter,
  };
}

function authorityOver({ certificate: root, signingKey, serverKey: key, serverPublicKey, notAfter }: Root): Authority {
  async function issue(host: string): Promise<Identity> {
    const leaf = await x509.X509CertificateGenerator.create({
      ...commonFields(),
      subject: "CN=CodeInstances server",
      notAfter,
      issuer: root.subjectName,
      publicKey: serverPublicKey,
      signingKey,
      extensions: [
        new x509.BasicConstraintsExtension(false, undefined, true),
        new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
        new x509.SubjectAlternativeNameExtension([{ type: isIpAddress(host) ? "ip" : "dns", value: bareHost(host) }]),
        await x509.AuthorityKeyIdentifierExtension.create(root.publicKey),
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

async function privatePem(key: CryptoKey): Promise<string> {
  return x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", key), "PRIVATE KEY");
}

function generateKeys(extractable: boolean): Promise<CryptoKeyPair> {
  return crypto.subtle.generateKey(ALGORITHM, extractable, ["sign", "verify"]);
}

function commonFields(): { serialNumber: string; notBefore: Date; signingAlgorithm: typeof ALGORITHM } {
  return {
    serialNumber: `01${randomHex(15)}`,
    notBefore: new Date(Date.now() - DAY_MS),
    signingAlgorithm: ALGORITHM,
  };
}
