import { afterAll, expect, test } from "bun:test";
import { X509Certificate } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runtime } from "../../src/runtime/runtime.ts";
import { gatherTrust } from "../../src/session/trust.ts";
import { testAuthority } from "../support/authority.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

const pem = `${testAuthority.certificate.trim()}\n`;
const cutShort = pem.split("\n").toSpliced(2, 1).join("\n");

function extraRoots(content) {
  const path = join(temporaryFolder(), "roots");
  writeFileSync(path, content);
  return gatherTrust(runtime, {}, [path]).extra;
}

test.each([
  ["with a BOM and CRLF", `\ufeff${pem.replaceAll("\n", "\r\n")}`],
  ["in UTF-16", Buffer.from(`\ufeff${pem}`, "utf16le")],
  ["as DER", new X509Certificate(pem).raw],
  ["indented, after a comment", `# ours\n${pem.replace(/^/gm, "  ")}`],
  ["after one that is cut short", cutShort + pem],
])("a root saved %s is trusted", (_, content) => {
  expect(extraRoots(content)).toBe(pem);
});

test("a file with no whole certificate is refused by name", () => {
  expect(() => extraRoots(cutShort)).toThrow("roots holds no whole PEM or DER certificate");
});

test("the roots in SSL_CERT_DIR are trusted", () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "0123abcd.0"), pem);
  expect(gatherTrust(runtime, { SSL_CERT_DIR: `/missing:${folder}` }, []).extra).toBe(pem);
});
