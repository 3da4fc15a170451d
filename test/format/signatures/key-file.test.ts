import { expect, test } from "bun:test";
import fc from "fast-check";
import { formatPrivateKey, parseKeyFile } from "../../../src/format/signatures/key-file.ts";
import { formatPublicKey } from "../../../src/format/signatures/public-key.ts";
import { openSigner } from "../../../src/format/signatures/signer.ts";
import { armor, unarmor } from "../../../src/format/signatures/ssh-encoding.ts";
import { createSshsig, signerOf } from "../../../src/format/signatures/sshsig.ts";
import { equalBytes } from "../../../src/model/bytes.ts";
import { ALICE, MALLORY } from "./fixtures.ts";

const LABEL = "OPENSSH PRIVATE KEY";
const PRIVATE = formatPrivateKey(ALICE, "alice");
const parsed = (content) => parseKeyFile(Buffer.from(content), "key");
const opened = (content) => openSigner({ files: { read: () => Buffer.from(content) } }, "key");

const mutationsOf = (bytes) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 3 }), fc.nat(bytes.length * 4))
    .map(([edits, end]) => edits.reduce((held, [at, value]) => held.with(at, value), bytes).subarray(0, end));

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

test("a changed key is refused, or is still that key", async () => {
  const property = fc.asyncProperty(mutationsOf(unarmor(LABEL, PRIVATE)), async (bytes) => {
    const outcome = await opened(armor(LABEL, bytes)).catch((error) => error);
    return outcome.code === "usage" || equalBytes(outcome.publicKey, ALICE.publicKey);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("a changed signature never holds", async () => {
  const message = Uint8Array.of(1);
  const sshsig = await createSshsig(ALICE, message);
  const property = fc.asyncProperty(mutationsOf(sshsig), async (bytes) => {
    expect(await signerOf(bytes, message)).toEqual(equalBytes(bytes, sshsig) ? ALICE.publicKey : undefined);
  });
  await fc.assert(property, { seed: 2, numRuns: 1000 });
});
