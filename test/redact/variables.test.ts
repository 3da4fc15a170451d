import { expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { KnownSecrets } from "../../src/redact/known-secrets.ts";
import { privateKeys } from "../../src/runtime/private-keys.ts";
import { redactorOf } from "./logged.ts";
import { base64, hex, issued, jwt, random } from "./made-up.ts";

const stored = (name, value) => new KnownSecrets({ privateKeys }).addVariable(name, value);

test.each([
  ["OPENAI_API_KEY", issued.openai(), /^sk-proj-REDACTEDOPENAIAPIKEYA+$/],
  ["ANTHROPIC_API_KEY", `${issued.anthropic()}_`, /^sk-ant-api03-REDACTED_ANTHROPIC_API_KEY_A+$/],
  ["TAVILY_API_KEY", `tvly-dev-${random(32)}`, /^tvly-dev-REDACTED[A-Z]+$/],
  ["AWS_ACCESS_KEY_ID", `AKIA${random(16).toUpperCase()}`, /^AKIAREDACTED\w{8}$/],
  ["STORAGE_ACCOUNT_KEY", base64(64), /^REDACTED[A-Z]+A==$/],
  ["WALLET_PRIVATE_KEY", `0x${hex(64)}`, /^0x5ec2e7ed[\da-f]+$/],
  ["PINECONE_API_KEY", "0b9f3c1e-7a52-4d68-9c01-5e2f8a7b6d43", /^5ec2e7ed-\w{4}-4\w{3}-9\w{3}-0{12}$/],
  ["BOT_TOKEN", `123456789:${random(35)}`, /^1{9}:REDACTED_BOT_TOKEN_A+$/],
  ["SUPABASE_KEY", jwt({ role: "anon" }), /^eyJ\w+\.eyJyb2xlIjoiYW5vbiJ9\.REDACTED[A-Z]+$/],
])("the placeholder of %s has its length, start and alphabet", (name, value, shape) => {
  expect(stored(name, value).value).toMatch(shape);
  expect(stored(name, value).value).toHaveLength(value.length);
});

test.each([
  ["MYSQL_PWD", "%"],
  ["SLACK_WEBHOOK_URL", "https://hooks.slack.com/services/T0123ABCD/B0123ABCD/%"],
  ["ALERTS", "https://hooks.slack.com/services/T0123ABCD/B0123ABCD/%"],
  ["DISCORD_WEBHOOK", "https://discord.test/api/webhooks/1234567/%"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "x-dataset=production,Authorization=Bearer %"],
  ["OTEL_EXPORTER_OTLP_HEADERS", "x-honeycomb-team=%,x-dataset=production"],
  ["JDBC_URL", "jdbc:postgresql://db/shop?user=app&password=%&ssl=true"],
  ["STORAGE", "DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=%;EndpointSuffix=core.test"],
  ["ODBC", "Driver={x};Server=db;Uid=app;Pwd={%};"],
  ["PG_DSN", "host=db user=app password='%' dbname=shop"],
  ["REMOTE", "https://%@git.test/shop.git"],
  ["DATABASE_URL", "postgres://app:%@db/shop"],
  ["AUTH_HEADER", "Bearer %"],
  ["CONFIG", '{"model":"large-model","apiKey":"%"}'],
  ["CREDENTIALS", '{"project_id":"shop-production","openai":"%"}'],
])("%s=%s loses its secret and keeps the rest", (name, form) => {
  const secret = random(24);
  const { value, placeholders, guessed } = stored(name, form.replace("%", secret));
  expect([value, guessed]).toEqual([form.replace("%", placeholders[0]), undefined]);
  expect(redactorOf({ [name]: form.replace("%", secret) }).text(`<${secret}>`)).toBe(`<${placeholders[0]}>`);
});

test.each([
  ["S3_OBJECT_KEY", "reports/2026-01.csv"],
  ["REDIS_KEY", "user:42:cart"],
  ["MAX_TOKEN", "4096"],
  ["USE_AUTH", "true"],
  ["TOKEN_URL", "https://auth.test/token"],
  ["PWD", "/home/app/project"],
  ["OLDPWD", "/home/app/project"],
  ["SSL_KEY", "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE\n-----END PUBLIC KEY-----"],
  ["TEMPLATE", "postgres://app:$PASSWORD@db/shop"],
])("%s=%j holds no secret", (name, value) => {
  expect(stored(name, value)).toBeUndefined();
});

test.each([
  ["CACHE_KEY", "daily-report", "weekly-report"],
  ["PAGE_TOKEN", random(20), random(20)],
  ["COMMIT_KEY", hex(40), hex(40)],
])("%s is a guess, so another value has another placeholder", (name, one, other) => {
  expect(stored(name, one)).toMatchObject({ guessed: true });
  expect(stored(name, one).value).not.toBe(stored(name, other).value);
  expect(stored(name, one).value).not.toContain(one);
});

test("a private key is found as it is, on one line, in JSON and in base64", () => {
  const pem = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
  const json = JSON.stringify({ type: "service_account", private_key: pem });
  for (const value of [pem, pem.replaceAll("\n", "\r\n"), pem.replaceAll("\n", "\\n"), json, btoa(json), btoa(pem)]) {
    const variable = stored("ACCOUNT", value);
    expect(variable.keyKinds).toEqual({ REDACTED_ACCOUNT_: "ec prime256v1" });
    expect(variable.value).toMatch(/KEY-----(?:\s|\\n)+REDACTED_ACCOUNT_(?:\s|\\n)+-----END/);
    expect(redactorOf({ ACCOUNT: value }).text(JSON.stringify(pem))).toContain(
      "KEY-----\\nREDACTED_ACCOUNT_\\n-----END",
    );
  }
});
