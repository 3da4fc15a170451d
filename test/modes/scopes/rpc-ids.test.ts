import { expect, test } from "bun:test";
import { builtInRules } from "../../../src/match/agent-rules.ts";
import { Blanker, IGNORED } from "../../../src/match/blanker.ts";

test("in a request's run, the id of a JSON-RPC message may vary, but that of no other body", () => {
  const idAfter = (scope, members) =>
    new Blanker(builtInRules({ command: [], scope }))
      .json(new Map(Object.entries({ id: "7", ...members })))
      .get("id") ?? IGNORED;
  expect(idAfter({ kind: "request" }, { jsonrpc: "2.0" })).toBe(IGNORED);
  expect(idAfter({ kind: "request" }, { action: "delete" })).toBe("7");
  expect(idAfter(undefined, { jsonrpc: "2.0" })).toBe("7");
});
