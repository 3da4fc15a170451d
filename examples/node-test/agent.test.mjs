// Replays a kept run against today's code: no server, no key and no model cost.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { replay } from "codeinstances";

const instance = new URL("order.instance", import.meta.url);
const agent = [process.execPath, fileURLToPath(new URL("../demo/agent.mjs", import.meta.url))];

test("the agent handles a question about an order as it did", async () => {
  const { divergences } = await replay(instance, { command: [...agent, "Where is my order?"] });
  assert.deepEqual(divergences, []);
});

test("a change to the prompt is caught", async () => {
  const { divergences } = await replay(instance, { command: [...agent, "Cancel my order."] });
  assert.equal(divergences[0].kind, "unknown-request");
  assert.equal(divergences[0].changes[0].path, "messages[1].content");
});
