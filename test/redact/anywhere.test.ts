import { expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { issuedFormats } from "../../src/redact/issued-formats.ts";
import { fuzzCases } from "../support/fuzz.ts";
import { logged, redactorOf } from "./logged.ts";
import { base64, issued, jwt, random } from "./made-up.ts";
import { seeded } from "./planting.ts";

test("every pattern of the rule set has a start that can be searched for", () => {
  const starts = issuedFormats().flatMap((format) => format.starts);
  expect(starts).toEqual(
    expect.arrayContaining(["ghp_", "sk-", "xoxb-", "hvs.", "https://hooks.slack.com/services/T"]),
  );
  expect(starts.filter((start) => start.length < 3)).toEqual([]);
});

const pem = () => generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

/** Each makes a text that ends in a credential, apart from what closes it. */
const TEXTS = {
  ...issued,
  "a key after an escaped line break": () => `"a\\n${issued.github()}`,
  "a key in a traceback's URL": () => `for url 'https://api.test/v1?q=1&api_key=${random(20)}`,
  "a connection string": () => `AccountName=shop;AccountKey=${base64(63)}`,
  "a JDBC URL": () => `jdbc:mysql://db/shop?password=${random(16)}`,
  "a variable": () => `AWS_SECRET_ACCESS_KEY=${base64(30)}`,
  "a printed dictionary": () => `{'client_secret': '${random(32)}`,
  "a printed header": () => `> Authorization: Bearer ${random(32)}`,
};

function keptInAnyChunking(text: string) {
  const { cut } = seeded(text.length);
  const whole = redactorOf().text(text);
  for (let round = 0; round < fuzzCases(30); round++) {
    const log = logged(redactorOf());
    log.open();
    log.send(cut(Buffer.from(text)));
    log.end();
    expect(log.body().toString()).toBe(whole);
  }
  expect(redactorOf().text(whole)).toBe(whole);
  return whole;
}

test.each(Object.keys(TEXTS))("%s is found in any text and chunking, and another is told from it", (name) => {
  const [one, other] = [TEXTS[name](), TEXTS[name]()];
  const kept = keptInAnyChunking(`see ${one}', ok`);
  expect(kept).not.toContain(one.slice(-12));
  expect(kept).toMatch(/^see .*REDACTED.*', ok$/);
  expect(kept).not.toBe(redactorOf().text(`see ${other}', ok`));
});

test("a JWT keeps its claims, a URL its user, and a private key its labels", () => {
  const token = jwt({ exp: 1 });
  expect(keptInAnyChunking(`(${token})`)).toBe(`(${token.replace(/\w+$/, "REDACTED")})`);
  expect(keptInAnyChunking("at redis://me:tiger-9!@cache:6379/")).toMatch(
    /^at redis:\/\/me:REDACTED_\w\w_@cache:6379\/$/,
  );
  for (const text of [pem(), JSON.stringify(pem())]) {
    expect(keptInAnyChunking(text)).toMatch(/^"?-----BEGIN PRIVATE KEY-----(?:\n|\\n)REDACTED\w+(?:\n|\\n)-----END/);
  }
});

test.each([
  ["key", "tmp-17", "customers"],
  ["key", "reports%2F2026-01.csv", "reports%2F2026-02.csv"],
  ["key", random(32), random(32)],
  ["token", "ETH", "BTC"],
  ["secret", "true", "false"],
  ["signature", "Ada", "Bob"],
])("?%s=%s is told from %s", (name, one, other) => {
  const kept = (value) => redactorOf().url(`/kv?${name}=${value}&a=1`, "sent");
  expect(kept(one)).not.toBe(kept(other));
  expect(redactorOf().url(kept(one), "sent")).toBe(kept(one));
});

test("a key that the program has sent is found wherever it is repeated", () => {
  const [redactor, inHeader, inQuery] = [redactorOf(), random(20), random(20)];
  redactor.head({ url: `https://api.test/?api_key=${inQuery}`, headers: [["X-Api-Key", inHeader]] });
  expect(redactor.text(`${inHeader} ${inQuery}`)).toMatch(/^REDACTED\w+ REDACTED\w+$/);
});

test.each([
  ["many openings", "eyJ sk-a ghp_ ://a: ?api_key= password: ".repeat(20_000)],
  ["one long word", "sk-".repeat(300_000)],
  ["one long name", `"${"a_".repeat(400_000)}`],
])("%s leave a large text as it is", (_, text) => {
  expect(redactorOf().text(text) === text).toBe(true);
});
