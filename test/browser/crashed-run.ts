import { existsSync } from "node:fs";
import { join } from "node:path";
import { toolchain } from "../support/toolchains.ts";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import type { Workspace } from "../support/workspace.ts";

/** The answer to call 3: longer than the page shows at once, with characters that it spells out. */
export const REPORT = `\ufeffRain\u200bfall\r\n${"dry, as the day before\r\n".repeat(100_000)}\u202ethe end\t\n`;

/** The answer to call 2, as Python writes it. Its matches are far down a long list, and deep inside it. */
const STATIONS = JSON.stringify(
  Array.from({ length: 700 }, (_, at) => ({
    at,
    place: { names: [{ 450: "Zürich Nord", 690: "ZÜRICH Süd" }[at] ?? "Bern"] },
  })),
).replace(/[^ -~]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

/** Records crashed.instance. */
export async function recordCrash(workspace: Workspace) {
  async function model(request: Incoming) {
    await request.readBody();
    await request.startStream();
    const events = [
      ...["It ", "may ", "well ", "drizzle."].map((content) => ({ choices: [{ index: 0, delta: { content } }] })),
      { choices: [{ index: 0, delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 41, completion_tokens: 4 } },
    ].map((fields) => JSON.stringify({ id: "chatcmpl-1", model: "gpt-4o-mini", ...fields }));
    for (const [at, data] of [...events, "[DONE]"].entries()) {
      await request.sendChunk(`data: ${data}\n\n`);
      do await Bun.sleep(22);
      while (!existsSync(workspace.path(`read-${at}`)));
    }
    await request.sendChunk("");
  }
  const upstream = await startUpstream({
    routes: {
      "/v1/chat/completions": model,
      "/stations": (request) => request.reply(STATIONS),
      "/report": (request) => request.reply(Buffer.from(REPORT).toString("latin1")),
      "*": (request) => request.reply('{"wind":3}'),
    },
  });
  const command = [toolchain("python3"), join(import.meta.dirname, "crashing-agent.py"), upstream.origin];
  const { stderr } = await workspace.record(command, { file: "crashed.instance" });
  await upstream.stop();
  if (!stderr.includes("KeyError")) throw new Error(`The agent didn't get to its crash: ${stderr.slice(-2000)}`);
}
