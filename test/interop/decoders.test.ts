import { expect } from "bun:test";
import { join } from "node:path";
import { bytesSource, readInstance } from "../../src/format/reader.ts";
import { decodeCall } from "../../src/llm/decode-call.ts";
import type { Draft } from "../../src/llm/dialect.ts";
import { toolCallsIn } from "../../src/model/conversation.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { TEST_HOST } from "../support/authority.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("decoding", (runtime) => {
  testWith("python")("agrees with Python's openai and anthropic, whole and streamed", async () => {
    const workspace = new Workspace(runtime);
    const model = await startModel();
    const agent = [
      toolchain("python"),
      join(import.meta.dirname, "programs/sdk_agent.py"),
      "Where?",
      `https://${TEST_HOST}`,
    ];
    const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${model.port}`];
    const answers = said(succeeded(await workspace.record(agent, { flags })));
    const run = await readInstance(bytesSource(workspace.read()), codecs, FILE);
    const turns = run.calls.map((call) => decodeCall(call, codecs) as Draft);

    expect(answers).toHaveLength(4);
    for (const [index, text] of answers.entries()) {
      const [first, second] = turns.slice(index * 2) as [Draft, Draft];
      const [call] = toolCallsIn(first.reply.blocks);
      const result = `${JSON.parse(call?.arguments ?? "").order} has shipped`;
      expect(first.reply).toMatchObject({
        provider: index < 2 ? "openai" : "anthropic",
        stop: { reason: "tool-call" },
      });
      expect(second.messages).toEqual([
        { role: "user", blocks: [{ kind: "text", text: "Where?" }] },
        { role: "assistant", blocks: first.reply.blocks },
        { role: "tool", blocks: [{ kind: "tool-result", id: call?.id, text: result, isError: false }] },
      ]);
      expect(second.reply).toMatchObject({
        blocks: [{ kind: "text", text }],
        stop: { reason: "end" },
        error: undefined,
      });
      expect(second.reply.firstToken !== undefined).toBe(index % 2 === 1);
    }
  });
});
