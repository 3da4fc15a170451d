import { expect, test } from "bun:test";
import { formatPrivateKey, parseKeyFile } from "../../../src/format/signatures/key-file.ts";
import { formatPublicKey } from "../../../src/format/signatures/public-key.ts";
import { openSigner } from "../../../src/format/signatures/signer.ts";
import { armor, sshStrings, unarmor } from "../../../src/format/signatures/ssh-encoding.ts";
import { ALICE, MALLORY } from "./fixtures.ts";

const PRIVATE = formatPrivateKey(ALICE, "alice");
const parsed = (content) => parseKeyFile(Buffer.from(content), "key");
const opened = (content) => openSigner({ files: { read: () => Buffer.from(content) } }, "key");

test("a key is read as editors, shells and CI settings leave it", () => {
  const forms = (text) => [
    text,
    `\ufeff${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\ufeff${text}`, "utf16le"),
    text.trimEnd(),
    text.replaceAll("\n", " "),
    text.replace(/^/gm, "  "),
  ];
  for (const form of forms(PRIVATE)) expect(parsed(form)).toEqual({ kind: "private", ...ALICE });
  for (const form of forms(`${formatPublicKey(ALICE.publicKey)} alice\n`))
    expect(parsed(form)).toMatchObject({ kind: "public", publicKey: ALICE.publicKey });
});

test.each([
  ["", "key is empty"],
  ["hunter2", "key is not an OpenSSH key"],
  [armor("PRIVATE KEY", ALICE.seed), "key is a PEM key"],
  [PRIVATE.slice(0, 200), "key is a damaged OpenSSH key"],
  [formatPrivateKey({ ...ALICE, seed: MALLORY.seed }, ""), "its two halves don't match"],
])("what can't sign is refused with its cause (%#)", async (content, cause) => {
  await expect(opened(content)).rejects.toThrow(cause);
});

test.each([
  ["nome", "nome"],
  ["nome", "none"],
  ["none", "nome"],
  ["none", "bcrypt"],
  ["aes256-ctr", "bcrypd"],
])("a key with the cipher %s and the derivation %s is damaged, not locked by a passphrase", (cipher, kdf) => {
  const bytes = Buffer.from(unarmor("OPENSSH PRIVATE KEY", PRIVATE));
  const names = Buffer.from(sshStrings("none", "none"));
  const at = bytes.indexOf(names);
  const changed = Buffer.concat([bytes.subarray(0, at), sshStrings(cipher, kdf), bytes.subarray(at + names.length)]);
  expect(() => parsed(armor("OPENSSH PRIVATE KEY", changed))).toThrow("key is a damaged OpenSSH key");
});
