import { expect } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { TEST_HOST } from "../support/authority.ts";
import { lazily } from "../support/lazily.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { said, succeeded, Workspace } from "../support/workspace.ts";

const test = testWith("python");
const REPLAYS = Number(process.env.CODEINSTANCES_TEST_REPLAYS ?? 3);
const AGENT = readFileSync(join(import.meta.dirname, "programs/langchain_agent.py"), "utf8");
const WITH_LOGGING = AGENT.replace("import sys\n", "import logging\nimport sys\nimport time\n")
  .replace("\n\n@tool", "logging.basicConfig(level=logging.DEBUG, format='%(asctime)s %(message)s')\n\n@tool")
  .replace("    system =", "    logging.info('opening %s at %s', uuid.uuid4(), datetime.now())\n    system =")
  .replaceAll("    messages = opening()", "    logging.info('asking at %s', time.time())\n    messages = opening()");

describeRuntimes(
  "A LangChain agent with the time and a UUID in its prompt",
  (runtime) => {
    const run = lazily(async () => {
      const workspace = new Workspace(runtime);
      const model = await startModel();
      const command = [toolchain("python"), workspace.write("agent.py", AGENT), `https://${TEST_HOST}`];
      const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${model.port}`];
      const recorded = succeeded(await workspace.record(command, { flags }));
      await model.stop();
      return { workspace, model, recorded };
    });

    async function replayAgain(source: string) {
      const { workspace, recorded } = await run();
      workspace.write("agent.py", source);
      for (let round = 0; round < REPLAYS; round++) {
        expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
      }
      return (await workspace.report([], { flags: ["--ignore-stderr"] })).notes;
    }

    test("replays every time, LangChain's own ids included", async () => {
      const { model, recorded } = await run();
      expect(model.requests[0].body.messages[0].content).toMatch(/^It is 20\d\d-.* conversation [\da-f-]{36}\.$/);
      expect(said(recorded)[0]).toEqual(
        Array(4).fill([expect.stringContaining("ticket"), expect.stringMatching(/[\da-f-]{36}/)]),
      );
      expect(await replayAgain(AGENT)).toEqual([]);
    });

    test("replays after logging is added, with a note for each new line that reads", async () => {
      expect(await replayAgain(WITH_LOGGING)).toEqual(Array(3).fill(expect.stringContaining("logging.info(")));
    });
  },
  RUNTIMES.slice(0, 1),
);
