import { expect, test } from "bun:test";
import { redactionNotes } from "../../src/modes/redaction-notes.ts";
import { recordedVariables, redactorFor } from "../../src/modes/run-secrets.ts";
import { runtime } from "../../src/runtime/runtime.ts";
import { jwt } from "../redact/made-up.ts";

const secrets = {
  API_KEY: "REDACTED_API_KEY_",
  SHORT_KEY: "",
  DATABASE_URL: "postgres://app:REDACTED_DATABASE_URL_@db/shop",
  CACHE_URL: "redis://app:@cache",
  EDITOR: "rm",
};
const version1 = { start: { secrets }, events: [], calls: [{ request: { url: "http://a.test/kv?key=REDACTED" } }] };

test("the secret variables of format version 1 are read, but for one with no placeholder", () => {
  expect(recordedVariables(version1).map(({ name, value, unsearched }) => [name, value, unsearched])).toEqual([
    ["API_KEY", "REDACTED_API_KEY_", false],
    ["SHORT_KEY", "REDACTED_SHORT_KEY_", true],
    ["DATABASE_URL", secrets.DATABASE_URL, false],
    ["CACHE_URL", "redis://app:REDACTED_CACHE_URL_@cache", true],
  ]);
});

test("a run of format version 1 is compared by its own rules, with a note on what they hide", () => {
  const env = { API_KEY: jwt({ role: "admin" }), DATABASE_URL: "postgres://app:tiger-1234!@db/shop" };
  const redactor = redactorFor(
    runtime,
    version1,
    { env, command: ["agent", "--token", "given-1234567"] },
    { redact: [] },
  );
  expect(redactor.url("/kv?key=tmp-17", "sent")).toBe("/kv?key=REDACTED");
  expect(redactor.text(`${env.API_KEY} ${env.DATABASE_URL} given-1234567`)).toBe(
    `REDACTED_API_KEY_ ${secrets.DATABASE_URL} REDACTED`,
  );
  expect(redactionNotes(version1, [], "")).toEqual([expect.stringContaining("hid the parameter key")]);
});
