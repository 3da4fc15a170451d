import { expect } from "bun:test";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";
import { ONE_CLI, program } from "./javascript-servers.ts";

describeRuntimes(
  "a refusal shows in the client's own error, and isn't retried",
  (runtime) => {
    /** Each error as `[code, message]`, and the same for what the report says was refused. */
    async function refused(command: string[]) {
      const workspace = new Workspace(runtime);
      succeeded(await workspace.record(["true"]));
      const origin = `http://127.0.0.1:${await closedPort()}`;
      const report = await workspace.report([...command, origin], {
        wrap: withoutNetwork,
        env: { HOME: workspace.folder },
      });
      const shown = report.stderr.match(/^\[.*/gm)?.map((line) => JSON.parse(line));
      const misses = report.divergences.filter(({ kind }) => kind === "unknown-request");
      return { shown, messages: misses.map(({ message }) => `codeinstances: ${message}`) };
    }

    testWith("python", "unshare")("boto3, in each of its protocols", async () => {
      const { shown, messages } = await refused([
        toolchain("python"),
        `${ROOT}/test/interop/programs/refused_boto3.py`,
      ]);
      expect(messages).toHaveLength(12);
      // The answer to a HEAD has no body to hold a message.
      expect(shown).toEqual([
        ...messages.slice(0, -1).map((message) => ["CodeInstancesDivergence", message]),
        ["424", "Failed Dependency"],
      ]);
    });

    testWith("unshare")("AWS's JavaScript SDK and ollama-js", async () => {
      const { shown, messages } = await refused([NODE, program("refused-sdks.mjs")]);
      expect(messages).toHaveLength(7);
      expect(shown).toEqual(
        messages.map((message, at) => [at < 5 ? "CodeInstancesDivergence" : "ResponseError", message]),
      );
    });
  },
  ONE_CLI,
);
