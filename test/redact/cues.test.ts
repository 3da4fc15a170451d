import { expect, test } from "bun:test";
import { CueFinder } from "../../src/redact/cues.ts";
import { fieldSyntaxes } from "../../src/redact/field-syntaxes.ts";
import { issuedFormats } from "../../src/redact/issued-formats.ts";
import { syntaxRule } from "../../src/redact/syntax-rule.ts";
import { textSyntaxes } from "../../src/redact/text-syntaxes.ts";
import { fuzzCases } from "../support/fuzz.ts";
import { base64, hex, issued, jwt, random } from "./made-up.ts";
import { seeded } from "./planting.ts";

const SYNTAXES = [...Object.values(fieldSyntaxes(false)), ...textSyntaxes()].filter(({ cues }) => cues);
const NAMES = ["api_key", "dbPassword", "PASSWD", "client-secret", "Authorization", "token", "key", "code_verifier"];
const SIGNATURES = [
  "sig",
  "Signature",
  "X-Amz-Credential",
  "x-goog-signature",
  "X-Amz-Security-Token",
  "AWSAccessKeyId",
];
const STARTS = issuedFormats().flatMap(({ starts }) => starts);

test.each([
  ["text", ' \n:=_.-"\\é'],
  ["a binary body", "\0\0\xff\x80 :=_.-"],
])("in %s, a rule finds with its cues all that it finds without them", (_, filling) => {
  const { below, pick, text } = seeded(filling.length);
  const makers = [
    ...Object.values(issued),
    () => jwt({ sub: random(8) }),
    () => pick(STARTS) + pick([random, hex])(pick([32, 36, 48])),
    () => `"${pick(NAMES)}"${text(" \n", below(3))}:${text(" ", below(3))}"${random(24)}"`,
    () => `${pick(["?", "&", "&amp;", "\\u0026", ";"])}${pick([...NAMES, ...SIGNATURES])}=${random(24)}`,
    () => `${pick(NAMES)}${pick(["=", ": ", "': '", " = "])}${random(22)}7`,
    () => `${pick(["", "db", "postgres"])}://${random(below(4))}:${random(12)}@`,
    () => pick([`http://run:${hex(32)}`, `Basic cnVuO${random(43)}`]),
    () => `-----BEGIN ${pick(["", "RSA "])}PRIVATE KEY-----\n${base64(48)}`,
  ];
  const replacing = { replace: () => "GONE", asReplayed: (value) => value };
  const finder = new CueFinder(SYNTAXES.map(({ cues }) => cues));
  const fruitful = new Set();
  for (let round = 0; round < fuzzCases(1000); round++) {
    const body = text(filling, below(4)) + pick(makers)() + text(filling, 1 + below(8));
    for (const syntax of SYNTAXES) {
      const { spans } = syntaxRule(syntax, replacing)(body, 0, false);
      expect(syntaxRule(syntax, replacing, finder)(body, 0, false).spans, JSON.stringify(body)).toEqual(spans);
      if (spans.length > 0) fruitful.add(syntax);
    }
  }
  expect(fruitful.size).toBe(SYNTAXES.length);
});
