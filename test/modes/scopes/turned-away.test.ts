import { expect, test } from "bun:test";
import { assembleCall } from "../../../src/model/assemble-call.ts";
import { withStoredBytes } from "../../../src/model/run.ts";
import { whyTurnedAway } from "../../../src/modes/scopes/turned-away.ts";

function why(status, followed, { headers = {}, target = "/", body = "{}", given = [], isWhole = true }) {
  const events = [
    {
      kind: "request",
      method: "POST",
      url: `http://a.test${target}`,
      version: "1.1",
      headers: Object.entries(headers),
    },
    { kind: "data", side: "request", bytes: Buffer.from(body) },
    ...(isWhole ? [{ kind: "end", side: "request" }] : []),
    { kind: "response", status: 500, reason: "", version: "1.1", headers: [] },
  ];
  return whyTurnedAway(assembleCall(events.map((event) => withStoredBytes({ ...event, time: 0, call: 1 }))), {
    status,
    given,
    progress: { followed, recorded: 2 },
    isVariablePlaceholder: (text) => text === "REDACTED_KEY_",
  });
}

const COOKIE = { cookie: "lang=de; session=REDACTED" };

test("an answer that may be the refusal of a placeholder or of a cut body is no mended bug", () => {
  expect(why(400, 0, { headers: { ...COOKIE, "stripe-signature": "REDACTED" } })).toContain("'stripe-signature: …'");
  expect(why(302, 1, { headers: COOKIE })).toContain("'cookie: …'");
  expect(why(401, 2, { headers: { authorization: `Basic ${btoa("al:REDACTED")}` } })).toContain("'authorization: …'");
  expect(why(403, 0, { target: "/?token=REDACTED" })).toContain("in the request's URL");
  expect(why(401, 2, { body: '{"password":"REDACTED"}' })).toContain("in the request's body");
  expect(why(422, 0, { isWhole: false })).toContain("only the start of the request's body");
});

test("any other answer may be one", () => {
  expect([
    why(200, 0, { headers: COOKIE }),
    why(404, 1, { headers: COOKIE }),
    why(302, 2, { headers: COOKIE }),
    why(401, 0, { headers: COOKIE, given: [["Cookie", "session=expired"]] }),
    why(400, 0, { headers: { authorization: "Bearer REDACTED_KEY_" } }),
    why(400, 0, {}),
  ]).toEqual(Array(6).fill(undefined));
});
