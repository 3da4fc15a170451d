import "reflect-metadata";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const newKeys = () => crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);

/** A throwaway certificate authority, and one server identity from it that is good for all of `hosts`. */
export async function createServerAuthority(hosts) {
  const [rootKeys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const shared = {
    issuer: `CN=Stand-in authority ${crypto.randomUUID()}`,
    signingKey: rootKeys.privateKey,
    signingAlgorithm: algorithm,
    notBefore: new Date(Date.now() - 3_600_000),
  };
  const root = await x509.X509CertificateGenerator.create({
    ...shared,
    subject: shared.issuer,
    publicKey: rootKeys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(rootKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...shared,
    subject: "CN=Stand-in server",
    publicKey: serverKeys.publicKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension(hosts.map((value) => ({ type: isIP(value) ? "ip" : "dns", value }))),
      await x509.AuthorityKeyIdentifierExtension.create(rootKeys.publicKey),
    ],
  });
  const key = x509.PemConverter.encode(await crypto.subtle.exportKey("pkcs8", serverKeys.privateKey), "PRIVATE KEY");
  return { certificate: `${root.toString("pem")}\n`, identity: { cert: server.toString("pem"), key } };
}
