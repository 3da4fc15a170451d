import { expect, test } from "bun:test";
import { fillPlaceholders } from "../../src/match/fill-placeholders.ts";
import { redactorOf } from "./logged.ts";
import { LETTERS, seeded } from "./planting.ts";

const KEY = "live-4f9a8b7c6d5e";
const FORM = "application/x-www-form-urlencoded";
const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;

function body(text, type = "application/json", redactor = redactorOf({ API_KEY: KEY, SHORT_KEY: "the" })) {
  return Buffer.from(redactor.body(Buffer.from(text), [["Content-Type", type]])).toString();
}

test.each([
  ['{"a":{"apiKey": "x","Client_Secret":"y"}}', '{"a":{"apiKey": "REDACTED","Client_Secret":"REDACTED"}}', undefined],
  ['{"key":"AIzaSyA-0123456789abcdefgh"}', '{"key":"REDACTED"}', undefined],
  ["client_secret=a%2Fb&monkey=1&key=k", "client_secret=REDACTED&monkey=1&key=k", FORM],
  ['{"mcp_servers":[{"authorization_token":"x"}]}', '{"mcp_servers":[{"authorization_token":"REDACTED"}]}', undefined],
  ['{"db_password":"abc","openaiApiKey":"y"}', '{"db_password":"REDACTED","openaiApiKey":"REDACTED"}', undefined],
  ["<a:Login><a:Password Type='t'>x</a:Password>", "<a:Login><a:Password Type='t'>REDACTED</a:Password>", "text/xml"],
  [
    part("api_key", "x") + part("text", "key=1"),
    part("api_key", "REDACTED") + part("text", "key=1"),
    "multipart/form-data",
  ],
])("%j loses its credentials", (sent, kept, type) => {
  expect(body(sent, type)).toBe(kept);
  expect(body(kept, type)).toBe(kept);
});

test.each([
  { max_tokens: 100, next_page_token: "abcdefghijklmnop", api_key: null },
  { has_password: "yes", authorization: "approved", new_password: "Must be 8 letters" },
  { content: "client = OpenAI(api_key=config.openai_key2); url = f'/v1?api_key={key}&password=$PASSWORD'" },
  { content: "use ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx or xoxb-your-token with postgres://me:password@db:5432/" },
  { token: "0b9f3c1e-7a52-4d68-9c01-5e2f8a7b6d43" },
  { key: "PROJ-1841", logprobs: [{ token: "Hello" }] },
  { properties: { api_key: { type: "string" } }, required: ["api_key", "password"] },
  { content: 'the docs say {"api_key": "yours"} or /v1?a=1&key=yours' },
  { image: `data:image/png;base64,${seeded(1).text(`${LETTERS}+/`, 200_000)}` },
])("JSON without credentials stays whole: %#", (value) => {
  for (const type of ["application/json", FORM]) expect(body(JSON.stringify(value), type)).toBe(JSON.stringify(value));
});

test.each([
  ["\x9c\xe1://u:Xk29fq7w@", false],
  ["db://u\x03:Xk29fq7w@", false],
  ["db://u:Xk29\x00fq7w@", false],
  ["\x00\x0fs3://u:Xk29fq7w@", true],
  ["{scheme}://u:Xk29fq7w@", true],
  ["db://u:\x1b[1mXk29fq7w\x1b[0m@", true],
  ["db://j\xf6rg:Xk29fq7w\xe4@", true],
])("binary bytes that only resemble a URL's password stay: %j", (text, isPassword) => {
  const bytes = Buffer.from(text, "latin1");
  const kept = Buffer.from(redactorOf({}).body(bytes, [], "received"));
  expect([kept.equals(bytes), kept.includes("Xk29")]).toEqual([!isPassword, !isPassword]);
});

test("a head names the variable that a credential came from", () => {
  const redactor = redactorOf({ API_KEY: KEY });
  const head = redactor.head({
    url: `https://api.test/bot${KEY}/x?api_key=abc&q=1`,
    headers: [
      ["Authorization", `Bearer ${KEY}`],
      ["Referer", "https://app.test/#access_token=abc"],
      ["Sec-WebSocket-Protocol", "realtime, openai-insecure-api-key.abc, v1"],
    ],
  });
  expect([head.url, ...head.headers.map(([, value]) => value)]).toEqual([
    "https://api.test/botREDACTED_API_KEY_/x?api_key=REDACTED&q=1",
    "Bearer REDACTED_API_KEY_",
    "https://app.test/#access_token=REDACTED",
    "realtime, openai-insecure-api-key.REDACTED, v1",
  ]);
  expect(redactor.head(head)).toEqual(head);
});

test("a pattern leaves placeholders alone", () => {
  const redactor = redactorOf({ API_KEY: KEY }, [/[A-Z]{3,}|\d+/]);
  const once = body(`ABC 42 ${KEY}`, "text/plain", redactor);
  expect(once).toBe("REDACTED-3- REDACTED-2- REDACTED_API_KEY_");
  expect(body(once, "text/plain", redactor)).toBe(once);
});

test.each([
  ["to REDACTED-3- and REDACTED-2-.", "to ann and bo.", "to REDACTED-3- and REDACTED-2-."],
  ["to REDACTED-3- and REDACTED-2-.", "to REDACTED-3- and bo.", "to REDACTED-3- and REDACTED-2-."],
  ["to REDACTED-3-.", "to annie.", "to annie."],
  ["to REDACTED-3-. Thanks", "to ann. Bye", "to REDACTED-3-. Bye"],
])("%j lines up with %j", (recorded, live, filled) => {
  expect(Buffer.from(fillPlaceholders(Buffer.from(recorded), Buffer.from(live))).toString()).toBe(filled);
});

test.each(['{"key":"%"}', '{"token":"%"}', '{"url":"https://a.test/?sig=%"}'])(
  "%s is kept alike with a variable's value and with its placeholder",
  (form) => {
    const value = "sk-4f9c1e7b2a6d8035c4e1aa";
    const kept = (sent) => redactorOf({ K_TOKEN: value }).text(form.replace("%", sent));
    expect(kept(value)).toBe(kept(redactorOf({ K_TOKEN: value }).text(value)));
    expect(kept(value)).not.toContain(value);
  },
);
