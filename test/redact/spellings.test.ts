// Short and made-up credentials, and data that only looks like one.
import { expect, test } from "bun:test";
import { KnownSecrets } from "../../src/redact/known-secrets.ts";
import { Redactor } from "../../src/redact/redactor.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { redactorOf } from "./logged.ts";
import { hex, random } from "./made-up.ts";

const MADE_UP = "supersecretvalue";
const stored = (name, value) => new KnownSecrets().addVariable(name, value);
const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const request = (url, headers = []) => ({ method: "GET", url: `http://api.test${url}`, headers });

test.each([
  ["token", encoded({ page: 2, after: "abcdef" }), encoded({ page: 3, after: "abcdef" })],
  ["key", "hf_datasets_cache_2026_01", "hf_datasets_cache_2026_02"],
  ["key", "sk-translations-homepage", "sk-translations-checkout"],
  ["signature", "transfer%28address%2Cuint256%29", "approve%28address%2Cuint256%29"],
])("a change to %s=%s shows, in a query and in JSON", (name, one, other) => {
  const inQuery = (value) => redactorOf({}).head(request(`/?${name}=${value}`)).url;
  const inJson = (value) => redactorOf({}).text(JSON.stringify({ [name]: value }));
  expect(inQuery(one)).not.toBe(inQuery(other));
  expect(inJson(one)).not.toBe(inJson(other));
  expect(redactorOf({}).url(inQuery(one), "sent")).toBe(inQuery(one));
});

test.each([
  ["PASSWORD_RESET_SUBJECT", "Reset it now"],
  ["PASSWORD_POLICY", "upper,lower"],
  ["REGISTRY", "http://localhost:4873/@shop/cart"],
  ["AUTH_SCOPES", "read write"],
  ["PRIMARY_KEY", "customer_id"],
  ["FROM_TOKEN", `0x${hex(40)}`],
])("%s=%s is data", (name, value) => {
  expect(stored(name, value)).toBeUndefined();
});

test.each([
  ["TARGET_SECRET", "prod/db/main", true],
  ["API_KEY_OWNER", "billing-team", true],
  ["PRIMARY_KEY", random(40), true],
  ["OPENAI_API_KEY_STAGING", random(40), undefined],
  ["AUTHORIZATION", random(40), undefined],
])("%s=%s is hidden, and whether as a guess is %p", (name, value, guessed) => {
  expect(stored(name, value).guessed).toBe(guessed);
});

test.each([
  ["sk-test", "sk-"],
  [`sk-${MADE_UP}`, "sk-"],
  ["sk-proj-abc123", "sk-proj-"],
  ["sk-ant-api03-abc123", "sk-ant-api03-"],
  ["xoxb-123-abc", "xoxb-"],
])("the placeholder of %s begins with %s", (key, start) => {
  expect(stored("API_KEY", key).value).toBe(`${start}REDACTED_API_KEY_`);
});

test.each(["secret", "secretkey", "secretkey1", "secretkey12"])("%s in base64 gets base64", (key) => {
  const { value } = stored("STORAGE_ACCOUNT_KEY", btoa(key));
  expect(value).toStartWith("REDACTED");
  expect(btoa(atob(value))).toBe(value);
});

test.each([
  ["sig", "REDACTED"],
  ["", ""],
])("a received JWT with the signature %j keeps its claims", (signature, after) => {
  const answer = (last) => `{"access_token":"${encoded({ alg: "HS256" })}.${encoded({ exp: 1 })}.${last}"}`;
  expect(redactorOf({}).text(answer(signature), "received")).toBe(answer(after));
});

test.each([
  '{"password":"Password","api_key":"Your API key","confirmPassword":"Confirm password"}',
  `{"token":"0x${hex(40)}"}`,
  "GET /search?api_key=YOUR_API_KEY",
])("the answer %s stays", (answer) => {
  expect(redactorOf({}).text(answer, "received")).toBe(answer);
});

test("a header that names an object doesn't take that name out of answers", () => {
  const redactor = redactorOf({});
  redactor.head(request("/", [["X-Object-Key", "reports/2026-01.csv"]]));
  expect(redactor.text("reports/2026-01.csv", "received")).toBe("reports/2026-01.csv");
});

test.each([
  ["REMOTE", "https://ghp_%@git.test/shop.git", MADE_UP],
  ["REMOTE", "https://ghp_%:@git.test/shop.git", "abc123def456"],
  ["DATABASE_URL", "postgres://app:%@db/shop", "ab/cd+ef9Xk2"],
  ["DATABASE_URL", "app:%@tcp(db:3306)/shop", MADE_UP],
  ["JDBC_URL", "jdbc:oracle:thin:scott/%@db:1521/shop", MADE_UP],
  ["OTEL_EXPORTER_OTLP_HEADERS", "x-honeycomb-team=%", MADE_UP],
  ["ANTHROPIC_CUSTOM_HEADERS", "x-team: search\nx-gateway-api-key: %", MADE_UP],
  ["ZAPIER_HOOK_URL", "https://hooks.test/catch/123456/%/", "3xk9a2bq"],
  ["SESSION_COOKIE", "sid=%", random(24)],
])("%s=%j loses its secret", (name, form, secret) => {
  const value = form.replace("%", secret);
  expect(stored(name, value).value).not.toContain(secret);
  expect(redactorOf({ [name]: value }).text(value)).not.toContain(secret);
});

test.each([
  [["sh", "-c", 'curl -H "Authorization: Bearer %" api.test'], MADE_UP],
  [["bash", "-lc", "cd app && curl -u 'bob:%' api.test"], MADE_UP],
  [["sh", "-c", "agent --api-key %; echo done"], MADE_UP],
  [["agent", "--openai_api_key", "%"], MADE_UP],
  [["agent", "--hf-token", "%"], "b8929pNwzC1LOHMzEbFF3BLC"],
  [["java", "-Dopenai.api.key=%"], "b8929pNwzC1LOHMzEbFF3BLC"],
])("the command %j loses its secret", (words, secret) => {
  const command = redactorOf({}).command(words.map((word) => word.replace("%", secret)));
  expect(command.map((word) => word.replace(/REDACTED\w*/, "%"))).toEqual(words);
});

test("a script that only names its credentials stays", () => {
  const words = ["sh", "-c", 'curl -H "Authorization: Bearer $THE_SERVICE_TOKEN" --api-key "$(cat key)" api.test'];
  expect(redactorOf({}).command(words)).toEqual(words);
});

test.each([MADE_UP, "abc123def"])("the key %s is left out of a traceback", (key) => {
  const redactor = redactorOf({});
  redactor.head(request(`/?api_key=${key}`));
  expect(redactor.text(`401 for url 'http://api.test/?api_key=${key}'`)).not.toContain(key);
});

test("a secret that is wrapped in an object is replaced", () => {
  const secret = hex(32);
  const answer = `{"client_secret": {\n  "value": "ek_${secret}", "expires_at": 1}}`;
  expect(redactorOf({}).text(answer, "received")).not.toContain(secret);
});

test("a masked password doesn't take stars out of later text", () => {
  const [redactor, stars] = [redactorOf({}), "*".repeat(16)];
  redactor.text(`{"password":"${stars}"}`, "received");
  expect(redactor.text(stars, "received")).toBe(stars);
});

test("a URL with a short password is printed as a replay will print it", () => {
  const url = "postgres://app:pw12@db/shop";
  expect(redactorOf({ DATABASE_URL: url }).text(url)).toBe(stored("DATABASE_URL", url).value);
});

test("for a file of format version 1, a prefix alone still makes a key", () => {
  const redactor = new Redactor({ secrets: new KnownSecrets(), patterns: [], codecs, firstRules: true });
  expect(redactor.text('{"key":"sk-translations-homepage"}')).toBe('{"key":"REDACTED"}');
});
