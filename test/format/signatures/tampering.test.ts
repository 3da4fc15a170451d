import { afterAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeFrame } from "../../../src/format/frame.ts";
import { bytesSource } from "../../../src/format/reader.ts";
import { findSeal } from "../../../src/format/seal.ts";
import { formatPrivateKey } from "../../../src/format/signatures/key-file.ts";
import { formatPublicKey } from "../../../src/format/signatures/public-key.ts";
import { encodeSignatureFrame } from "../../../src/format/signatures/signature-frame.ts";
import { unarmor } from "../../../src/format/signatures/ssh-encoding.ts";
import { encodeBase64, encodeUtf8 } from "../../../src/model/bytes.ts";
import { cleanUp, temporaryFolder } from "../../support/cleanup.ts";
import { cleanEnvironment } from "../../support/environment.ts";
import { ROOT, testWith } from "../../support/toolchains.ts";
import { noise, output, read, START, write } from "../instances.ts";
import { ALICE, frameBy, joined, MALLORY, sshKeygen } from "./fixtures.ts";

afterAll(cleanUp);

const run = await write([START, output(encodeUtf8("refund 10"))]);
const other = await write([START, output(encodeUtf8("refund 99"))]);
const [alice, mallory] = [await frameBy(ALICE, run), await frameBy(MALLORY, run)];
const signed = joined(run, alice, mallory);
const { id } = await read(run);
const event = encodeFrame(output(encodeUtf8("and more")));
const wrapping = await write([START, output(signed), output(alice)]);

const FORGERIES = {
  "no signature": run,
  "only a stranger's signature": joined(run, mallory),
  "a changed run with its own id": joined(other, alice),
  "a changed run, also signed by a stranger": joined(other, alice, await frameBy(MALLORY, other)),
  "a changed run under the old seal": joined(other.subarray(0, -107), run.subarray(-107), alice),
  "a signature from another run": joined(run, await frameBy(ALICE, other)),
  "a good signature beside a moved one": joined(run, await frameBy(MALLORY, other), alice),
  "an event before the seal": joined(run.subarray(0, -107), event, run.subarray(-107), alice),
  "an event in place of the seal": joined(run.subarray(0, -107), event, alice),
  "an event after the seal": joined(run, event, alice),
  "an event at the end": joined(run, alice, event),
  "noise dressed as a signature": joined(run, alice.subarray(0, 39), noise(1, 173), alice),
  "a line feed at the end": joined(signed, encodeUtf8("\n")),
  "a torn signature": signed.subarray(0, -1),
  "another run in front": joined(other, signed),
  "another run behind": joined(signed, other),
  "a run that printed the signed one": wrapping,
  "such a run, cut after the copy": wrapping.subarray(0, Buffer.from(wrapping).indexOf(mallory) + 212),
  "a seal and signature alone": joined(run.subarray(-107), alice),
  "a signature alone": alice,
  "an empty file": new Uint8Array(0),
};

const signedByAlice = (bytes) =>
  read(bytes).then(
    ({ signatures }) => signatures.some(({ publicKey }) => publicKey === encodeBase64(ALICE.publicKey)),
    (error) => (["damaged", "foreign"].includes(error.code) ? false : error),
  );

test("signatures leave the id alone, and the seal is found behind them from the end", async () => {
  expect(await read(signed)).toMatchObject({ id, signatures: [{ checked: true }, { checked: true }] });
  const source = bytesSource(signed);
  const offsets = [];
  const watched = { ...source, read: (offset, length) => offsets.push(offset) && source.read(offset, length) };
  expect(findSeal(watched)).toEqual({ offset: run.length - 107, id });
  expect(Math.min(...offsets)).toBe(run.length - 212);
});

test.each(Object.keys(FORGERIES))("the reader isn't fooled by %s", async (name) => {
  expect(await signedByAlice(FORGERIES[name])).toBe(false);
});

test("a signed file is damaged by a change to any byte, and by a cut inside a signature", async () => {
  const outcome = (bytes) => read(bytes).catch((error) => error.code);
  for (const [at, byte] of signed.entries()) {
    for (const value of [byte ^ 1, byte === 0 ? 0xff : 0])
      expect([at, await outcome(signed.with(at, value))]).toEqual([at, "damaged"]);
    if (at > run.length && at !== run.length + 212) expect(await outcome(signed.subarray(0, at))).toBe("damaged");
  }
});

test("a file holds at most 256 signatures", async () => {
  const full = joined(run, ...Array(256).fill(alice));
  expect([(await read(full)).signatures.length, findSeal(bytesSource(full)).id]).toEqual([256, id]);
  await expect(read(joined(full, alice))).rejects.toThrow("more than 256 signatures");
});

testWith("ssh-keygen")("ssh-keygen's signatures hold, with either hash, in our namespace alone", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "key"), formatPrivateKey(ALICE, "é"), { mode: 0o600 });
  const theirs = (...args) => {
    const { stdout } = sshKeygen(folder, ["-Y", "sign", "-f", "key", ...args], { input: run.subarray(-107) });
    return encodeSignatureFrame(unarmor("SSH SIGNATURE", stdout));
  };
  expect(theirs("-n", "codeinstances")).toEqual(alice);
  expect(await signedByAlice(joined(run, theirs("-n", "codeinstances", "-O", "hashalg=sha256")))).toBe(true);
  expect(await signedByAlice(joined(run, theirs("-n", "codeinstancez")))).toBe(false);
});

testWith("ssh-keygen")("the script in docs/signing.md accepts a signed run, and no forgery", () => {
  const folder = temporaryFolder();
  const page = readFileSync(join(ROOT, "docs/signing.md"), "utf8");
  writeFileSync(join(folder, "check.sh"), /## Checking without.*?```sh\n(.*?)```/s.exec(page)[1]);
  writeFileSync(join(folder, "allowed"), `alice ${formatPublicKey(ALICE.publicKey)}\n`);
  const check = (bytes, name = "alice") => {
    writeFileSync(join(folder, "a run"), bytes);
    const args = ["check.sh", "a run", "allowed", name];
    const { status, stdout } = spawnSync("sh", args, { cwd: folder, env: cleanEnvironment(), encoding: "utf8" });
    return status === 0 && stdout.trimEnd().split("\n").at(-1);
  };
  for (const good of [joined(run, alice), signed, joined(run, mallory, alice)]) expect(check(good)).toBe(id);
  expect(check(signed, "bob")).toBe(false);
  expect(Object.keys(FORGERIES).filter((name) => check(FORGERIES[name]))).toEqual([]);
  // Every byte of the stranger's frame up to its key, then a sample of the rest of the file.
  const framing = (at) => at >= signed.length - 212 && at < signed.length - 150;
  const places = [...signed.keys()].filter((at) => framing(at) || at % 19 === 0);
  expect(places.filter((at) => check(signed.with(at, signed[at] ^ 1)))).toEqual([]);
});
