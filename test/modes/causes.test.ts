import { expect, test } from "bun:test";
import { baseUrlChecks, changedBaseUrls } from "../../src/modes/base-urls.ts";
import { downloadsIn } from "../../src/modes/cached-downloads.ts";
import { madeCall } from "../support/views.ts";

/** What the report says when a request to `live` is made in place of the one recorded call. */
function blamed([recordedEnv, recorded], [env, live], baseUrls = baseUrlChecks(recordedEnv)) {
  const miss = {
    kind: "unknown-request",
    request: { method: "POST", url: live },
    nearest: { method: "POST", url: recorded },
  };
  const progress = { divergences: [miss], missing: [madeCall(1, "", { url: recorded })], ledger: { used: [] } };
  return changedBaseUrls({ baseUrls } as never, env, progress as never).map((change) => [
    change.variable,
    change.recorded,
  ]);
}

const GATEWAY = "https://gw.test/ai/v1";
const CHAT = "/chat/completions?v=1";

test.each([
  ["unset", { LLM_URL: `${GATEWAY}/` }, {}, "https://llm.test", [["LLM_URL", GATEWAY]]],
  ["longer", { LLM_URL: GATEWAY }, { LLM_URL: `${GATEWAY}/v1` }, `${GATEWAY}/v1`, [["LLM_URL", GATEWAY]]],
  ["beside another", { A_URL: "https://gw.test/a", B_URL: GATEWAY }, {}, "https://llm.test", [["B_URL", GATEWAY]]],
  ["from a .env file", {}, {}, "https://api.openai.com/v1", [["OPENAI_BASE_URL", GATEWAY]]],
  ["unknown", {}, {}, "https://llm.test", [[undefined, GATEWAY]]],
  ["unset, with the same default", { LLM_URL: GATEWAY }, {}, GATEWAY, []],
  ["as it was", { NEW_URL: "https://new.test" }, { NEW_URL: "https://new.test" }, "https://new.test", []],
])("a base URL's variable that is %s", (_, recordedEnv, env, liveBase, expected) => {
  expect(blamed([recordedEnv, GATEWAY + CHAT], [env, liveBase + CHAT])).toEqual(expected);
});

test("a host needs no scheme", () => {
  const recorded = [{ OLLAMA_HOST: "gpu.test:11434" }, "http://gpu.test:11434/api/chat"] as const;
  expect(blamed(recorded, [{}, "http://cpu.test/api/chat"])).toEqual([["OLLAMA_HOST", "http://gpu.test:11434"]]);
});

test("nothing is kept of a password, a query or a secret variable", () => {
  const plain = baseUrlChecks({ LLM_URL: GATEWAY });
  const env = { LLM_URL: "https://me:hunter2@gw.test/ai/v1?key=k", HOOK_URL: "https://hooks.test/T0P", HOME: "/" };
  expect(baseUrlChecks(env, [{ name: "HOOK_URL" }])).toEqual(plain);
  expect(plain.LLM_URL).toBeWithin(0, 1 << 16);
});

test.each(["BASH_ENV", "NODE_OPTIONS", "https_proxy_url", "A_URL;rm"])(
  "a file can't have us offer to set %s",
  (name) => {
    const baseUrls = { [name]: baseUrlChecks({ LLM_URL: GATEWAY }).LLM_URL };
    expect(blamed([{}, GATEWAY + CHAT], [{}, `https://llm.test${CHAT}`], baseUrls)).toEqual([[undefined, GATEWAY]]);
  },
);

test("many downloads are named by their folder on each host", () => {
  const urls = [..."abcde"].map((name) => `https://hub.test/org/model/${name}?v=1`).concat("https://cdn.test/x/y");
  const calls = urls.map((url, at) => madeCall(at + 1, "", { url }));
  expect(downloadsIn(calls)).toBeUndefined();
  const fetched = calls.map((call) => ({ ...call, request: { ...call.request, method: "GET" } }));
  expect(downloadsIn(fetched as never)).toEqual(["https://hub.test/org/model", "https://cdn.test/x/y"]);
});
