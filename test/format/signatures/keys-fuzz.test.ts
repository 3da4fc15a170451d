import { expect, test } from "bun:test";
import fc from "fast-check";
import { formatPrivateKey } from "../../../src/format/signatures/key-file.ts";
import { openSigner } from "../../../src/format/signatures/signer.ts";
import { armor, unarmor } from "../../../src/format/signatures/ssh-encoding.ts";
import { createSshsig, signerOf } from "../../../src/format/signatures/sshsig.ts";
import { equalBytes } from "../../../src/model/bytes.ts";
import { fuzzSettings } from "../../support/fuzz.ts";
import { ALICE } from "./fixtures.ts";
import { trusts } from "./trusting.ts";

const LABEL = "OPENSSH PRIVATE KEY";
const PRIVATE = formatPrivateKey(ALICE, "alice");
const opened = (content) => openSigner({ files: { read: () => Buffer.from(content) } }, "key");

const mutationsOf = (bytes) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 3 }), fc.nat(bytes.length * 4))
    .map(([edits, end]) => edits.reduce((held, [at, value]) => held.with(at, value), bytes).subarray(0, end));

test("a changed key is refused, or is still that key", async () => {
  const property = fc.asyncProperty(mutationsOf(unarmor(LABEL, PRIVATE)), async (bytes) => {
    const outcome = await opened(armor(LABEL, bytes)).catch((error) => error);
    return outcome.code === "usage" || equalBytes(outcome.publicKey, ALICE.publicKey);
  });
  await fc.assert(property, fuzzSettings(1, 1000));
});

test("a changed signature never holds", async () => {
  const message = Uint8Array.of(1);
  const sshsig = await createSshsig(ALICE, message);
  const property = fc.asyncProperty(mutationsOf(sshsig), async (bytes) => {
    expect(await signerOf(bytes, message)).toEqual(equalBytes(bytes, sshsig) ? ALICE.publicKey : undefined);
  });
  await fc.assert(property, fuzzSettings(2, 1000));
});

test("any bytes parse as a trust file, and trust nobody", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => !trusts(bytes, undefined)),
    fuzzSettings(2, 500),
  );
});
