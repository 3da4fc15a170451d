import { expect, test } from "bun:test";
import { redactHeaders } from "../../src/redact/headers.ts";
import { looksSecret } from "../../src/redact/secret-names.ts";

test.each([
  ["Authorization", "Bearer abc", "Bearer REDACTED"],
  ["authorization", "AWS4-HMAC-SHA256 Credential=abc", "REDACTED"],
  ["Cookie", "a=1; b=2", "a=REDACTED; b=REDACTED"],
  ["Set-Cookie", "sid=abc; Path=/; HttpOnly", "sid=REDACTED; Path=/; HttpOnly"],
  ["Set-Cookie", "sid=; Max-Age=0", "sid=; Max-Age=0"],
  ...[
    "X-Api-Key",
    "api-key",
    "apikey",
    "x-goog-api-key",
    "X-Amz-Security-Token",
    "Ocp-Apim-Subscription-Key",
    "PRIVATE-TOKEN",
    "Helicone-Auth",
  ].map((name) => [name, "abc", "REDACTED"]),
  ...[
    "x-ratelimit-remaining-tokens",
    "Idempotency-Key",
    "Sec-WebSocket-Key",
    "WWW-Authenticate",
    "X-Next-Page-Token",
    "Mcp-Session-Id",
  ].map((name) => [name, "abc", "abc"]),
])("%s: %s is kept as %s", (name, value, kept) => {
  expect(redactHeaders([[name, value]], () => "REDACTED")).toEqual([[name, kept]]);
});

test("variables are told to be secret by whole words of their names", () => {
  const secret = ["OPENAI_API_KEY", "hf_token", "AWS_SECRET_ACCESS_KEY", "DB_PASSWORD", "PGPASSWORD", "APIKEY"];
  const plain = ["AGENT_MODE", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "KEYBOARD", "PATH", "GIT_AUTHOR_NAME"];
  expect([...secret, ...plain].filter(looksSecret)).toEqual(secret);
});
