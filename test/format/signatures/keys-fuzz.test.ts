import { expect, test } from "bun:test";
import fc from "fast-check";
import { formatPrivateKey } from "../../../src/format/signatures/key-file.ts";
import { formatPublicKey } from "../../../src/format/signatures/public-key.ts";
import { openSigner } from "../../../src/format/signatures/signer.ts";
import { armor, unarmor } from "../../../src/format/signatures/ssh-encoding.ts";
import { createSshsig, signerOf } from "../../../src/format/signatures/sshsig.ts";
import { equalBytes } from "../../../src/model/bytes.ts";
import { fuzzSettings, mangled } from "../../support/fuzz.ts";
import { ALICE, MALLORY } from "./fixtures.ts";
import { parsed, trusts } from "./trusting.ts";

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

test("any bytes parse as a trust file, with a warning that it trusts nobody", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 200 }), (bytes) => parsed(bytes).warnings.at(-1).endsWith("trusts nobody")),
    fuzzSettings(2, 500),
  );
});

const [KEY, OTHER_KEY] = [ALICE, MALLORY].map(({ publicKey }) => formatPublicKey(publicKey));
const SYNTAX = [" ", "\t", "\n", "\r", '"', ",", "*", "#", "!", "a@x", "ssh-ed25519 "];
const editsOf = (...files: string[]) => mangled(fc.constantFrom(...files.map((text) => Buffer.from(text))), SYNTAX);

// Random bytes never spell a key, so these start from real trust files.
test("an edited trust file trusts nobody whose whole key it doesn't hold", () => {
  const keyText = KEY.split(" ")[1];
  const files = editsOf(`a@x ${KEY}\n`, `* ${OTHER_KEY}\n`, `b@x ${OTHER_KEY}\na@x namespaces="*" ${KEY} laptop\n`);
  const outcomes = new Set<boolean>();
  const property = fc.property(files, (bytes) => {
    const isTrusted = trusts(bytes, undefined);
    outcomes.add(isTrusted);
    return !isTrusted || bytes.includes(keyText);
  });
  fc.assert(property, fuzzSettings(3, 1000));
  expect(outcomes).toEqual(new Set([true, false]));
});

test("a line that forbids a key trusts nobody, whatever is written around it", () => {
  const forbidding = fc.constantFrom(
    `# a@x ${KEY}`,
    `!a@x ${KEY}`,
    `a@x cert-authority ${KEY}`,
    `a@x namespaces="git" ${KEY}`,
    `a@x valid-before="20200101" ${KEY}`,
    `a@x valid-after="20400101" ${KEY}`,
  );
  const around = editsOf(`* ${OTHER_KEY}`, `a@x namespaces="*",valid-after="20200101" ${OTHER_KEY}`);
  const property = fc.property(around, forbidding, around, (before, line, after) => {
    return !trusts(Buffer.concat([before, Buffer.from(`\n${line}\n`), after]), undefined);
  });
  fc.assert(property, fuzzSettings(4, 1000));
});
