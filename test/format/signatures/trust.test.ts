import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { formatPublicKey } from "../../../src/format/signatures/public-key.ts";
import { armor } from "../../../src/format/signatures/ssh-encoding.ts";
import { createSshsig } from "../../../src/format/signatures/sshsig.ts";
import { encodeUtf8 } from "../../../src/model/bytes.ts";
import { cleanUp, temporaryFolder } from "../../support/cleanup.ts";
import { fuzzSettings } from "../../support/fuzz.ts";
import { describeWith } from "../../support/toolchains.ts";
import { ALICE, MALLORY, sshKeygen } from "./fixtures.ts";
import { NOW, parsed, trusts } from "./trusting.ts";

afterAll(cleanUp);

const KEY = formatPublicKey(ALICE.publicKey);
const SIGNATURE = armor("SSH SIGNATURE", await createSshsig(ALICE, encodeUtf8("message")));

const TRUSTING = [
  `a@x ${KEY}`,
  `# comment\r\n\r\n  \t\r\n\ta@x\t${KEY}  a "comment\r\n`,
  `a@x ${KEY}\r\n`,
  `b@x,a@x ${KEY}`,
  `*@? ${KEY}`,
  `*,!b@* ${KEY}`,
  `"b c,a@x" ${KEY}`,
  `a@x namespaces="git,code*" ${KEY}`,
  `a@x namespaces="a \\"b\\",codeinstances" ${KEY}`,
  `a@x NameSpaces="codeinstances",VALID-AFTER="20260101" ${KEY}`,
  `a@x valid-after="20260615120000Z" ${KEY}`,
  `a@x valid-before="202606151200z" ${KEY}`,
  `a@x valid-before="20260616UTC" ${KEY}`,
  `a@x valid-before="20200101" ${KEY}\na@x valid-after="20260101" ${KEY}`,
  `a@x cert-authority ${KEY}\na@x ${KEY}`,
  `a@x ${formatPublicKey(MALLORY.publicKey)}\nb@x nonsense\na@x ${KEY}`,
  `a@x nonsense\na@x ${KEY}`,
];
const REFUSING = [
  "",
  `# a@x ${KEY}`,
  `\r a@x ${KEY}\n`,
  `${KEY} a@x`,
  `A@x ${KEY}`,
  `a@x.org ${KEY}`,
  `*,!a@* ${KEY}`,
  `!b@x ${KEY}`,
  `"a@x ${KEY}`,
  `b@x, a@x ${KEY}`,
  `a@x ${formatPublicKey(MALLORY.publicKey)} ${KEY}`,
  `a@x ${KEY.slice(0, -4)}`,
  `a@x ${KEY.replace("ssh-ed25519", "ssh-rsa")}`,
  `a@x Cert-Authority ${KEY}`,
  `a@x namespaces="git" ${KEY}`,
  `a@x namespaces="" ${KEY}`,
  `a@x namespaces="CodeInstances" ${KEY}`,
  `a@x namespaces="git, codeinstances" ${KEY}`,
  `a@x namespaces="*,!codeinstances" ${KEY}`,
  `a@x namespaces=codeinstances ${KEY}`,
  `a@x namespaces="codeinstances ${KEY}`,
  `a@x namespaces="codeinstances", ${KEY}`,
  `a@x namespaces="*",namespaces="*" ${KEY}`,
  `a@x namespaces="*" valid-before="20200101" ${KEY}`,
  `a@x no-touch-required ${KEY}`,
  `a@x valid-after="20260615120001Z" ${KEY}`,
  `a@x valid-before="20260615115959Z" ${KEY}`,
  `a@x valid-before="20260615Z" ${KEY}`,
  `a@x valid-before="2030-01-01" ${KEY}`,
  `a@x valid-before="20301301" ${KEY}`,
  `a@x valid-after="${NOW}",valid-before="${NOW}" ${KEY}`,
];

describeWith("ssh-keygen")("a trust file means what it means to ssh-keygen", () => {
  function both(content) {
    const folder = temporaryFolder();
    writeFileSync(join(folder, "allowed"), content);
    writeFileSync(join(folder, "sig"), SIGNATURE);
    const args = `-Y verify -n codeinstances -f allowed -I a@x -s sig -O verify-time=${NOW}`.split(" ");
    return { ours: trusts(content, "a@x"), theirs: sshKeygen(folder, args, { input: "message" }).status === 0 };
  }

  test("line by line", () => {
    for (const content of [...TRUSTING, ...REFUSING]) {
      const expected = TRUSTING.includes(content);
      expect({ content, ...both(content) }).toEqual({ content, ours: expected, theirs: expected });
    }
  });

  test("with other types of key, which need no warning", () => {
    const folder = temporaryFolder();
    sshKeygen(folder, ["-q", "-t", "ecdsa", "-N", "", "-f", "key"]);
    const ecdsa = readFileSync(join(folder, "key.pub"), "utf8");
    const content = `a@x ${ecdsa}*@x cert-authority ${ecdsa}a@x ${KEY}\n`;
    expect([both(content), parsed(content).warnings]).toEqual([{ ours: true, theirs: true }, []]);
  });

  test("and after random edits never trusts more", () => {
    const edit = fc.tuple(fc.nat(70), fc.nat(2), fc.constantFrom("", ...' \t",\\*?!#=Z0a'));
    const property = fc.property(fc.constantFrom(...TRUSTING, ...REFUSING), edit, (line, [at, cut, text]) => {
      const { ours, theirs } = both(line.slice(0, at) + text + line.slice(at + cut));
      return theirs || !ours;
    });
    fc.assert(property, fuzzSettings(1, 100));
  });
});

test("without a name, any line counts that some name matches", () => {
  const names = ["b@y", "*@y,!c@y", "!b@y", "b,!b", '""'];
  expect(names.map((name) => trusts(`${name} ${KEY}`, undefined))).toEqual([true, true, false, false, false]);
});

test("a file is read as editors and shells save it", () => {
  const text = `a@x ${KEY}\r\n`;
  const forms = [`\ufeff${text}`, Buffer.from(`\ufeff${text}`, "utf16le"), `# mac\ra@x ${KEY}\r`, `#\n\ufeff${text}`];
  for (const content of forms) expect([trusts(content, "a@x"), parsed(content).warnings]).toEqual([true, []]);
});

test.each([
  [`${KEY} me`, "it needs the signer's name before the key"],
  [`a valid-before=20300101 ${KEY}`, "valid-before=20300101 isn't one of the options"],
  [`a valid-before="soon" ${KEY}`, 'valid-before takes YYYYMMDD[HHMM[SS]][Z], not "soon"'],
])("a bad line is named (%#)", (line, cause) => {
  expect(parsed(`#\n${line}\na ${KEY}`).warnings).toEqual([expect.stringContaining(`line 2 is skipped: ${cause}`)]);
});

test("a pattern of many stars ends", () => {
  expect(trusts(`${"*a".repeat(200)}b ${KEY}`, "a".repeat(500))).toBe(false);
});
