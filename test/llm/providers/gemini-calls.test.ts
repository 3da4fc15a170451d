import { expect, test } from "bun:test";
import { conversation, sse } from "../calls.ts";

const named = (name) => ({ name, willContinue: true });
const piece = (jsonPath, value) => ({ partialArgs: [{ jsonPath, ...value }], willContinue: true });

function streamed(...calls) {
  const chunks = sse(...calls.map((functionCall) => ({ candidates: [{ content: { parts: [{ functionCall }] } }] })));
  return conversation({ request: { contents: [] }, chunks }).reply.blocks.map(
    (call) => `${call.name}${call.arguments}`,
  );
}

test("joins the arguments that Vertex AI streams", () => {
  const calls = streamed(
    named("plan"),
    piece("$.stops[0].city", { stringValue: "Zür", willContinue: true }),
    piece("$.stops[0].city", { stringValue: "ich" }),
    piece("$.stops[1]['by train']", { boolValue: false }),
    piece("$.days", { numberValue: 0 }),
    piece("$.note", { nullValue: null }),
    {},
    { name: "whole", args: { a: 1 } },
    { name: "last", partialArgs: [{ jsonPath: "$.b", stringValue: "" }] },
  );
  expect(calls).toEqual([
    'plan{"stops":[{"city":"Zürich"},{"by train":false}],"days":0,"note":null}',
    'whole{"a":1}',
    'last{"b":""}',
  ]);
});

test("a path can't reach outside the arguments, or make a huge list", () => {
  const calls = streamed(
    named("f"),
    piece("$.__proto__.x", { numberValue: 1 }),
    piece("$.a[4000000000]", { numberValue: 1 }),
  );
  expect([calls, {}.x]).toEqual([['f{"__proto__":{"x":1},"a":[]}'], undefined]);
});
