import { expect } from "bun:test";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http2 from "node:http2";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { startModel } from "../support/model-api.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { said, Workspace } from "../support/workspace.ts";
import { ENGINES, ONE_CLI, program, RESOLVE, startServers } from "./javascript-servers.ts";

const HTTP = ["fetch", "https", "https-with-ca", "undici", "axios"];

async function startHttp2() {
  const answers: string[] = [];
  const server = http2.createSecureServer(testAuthority.identity, (_request, response) => {
    response.end(answers[answers.push(randomUUID()) - 1]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = async () => void server.close();
  cleanUpLater(stop);
  return { origins: ["127.0.0.1", TEST_HOST].map((host) => `https://${host}:${server.address().port}`), answers, stop };
}

describeRuntimes(
  "JavaScript clients",
  (runtime) => {
    for (const { name, label, command, needs } of ENGINES) {
      const test = testWith(...needs);
      const suites = [
        { clients: HTTP, start: startServers },
        { clients: name === "Node" ? ["ws"] : ["WebSocket", "ws"], start: startServers },
        { clients: ["http2"], start: startHttp2 },
      ];
      for (const { clients, start } of suites) {
        test(`${label}: ${clients.join(", ")}`, async () => {
          const servers = await start();
          const agent = [...command(), program("clients.mjs"), clients.join(), ...servers.origins];
          const { recorded, replayed } = await new Workspace(runtime).roundTrip(agent, [servers], { flags: RESOLVE });
          expect(servers.answers).toHaveLength(clients.length * servers.origins.length);
          expect(said(replayed)).toEqual(servers.answers);
          expect(recorded.stderr).not.toContain("shim");
        });
      }

      test(`${label}: openai, @anthropic-ai/sdk, ai`, async () => {
        const model = await startModel();
        const agent = [...command(), program("sdks.mjs"), model.origin, `https://${TEST_HOST}:${model.port}`];
        const { replayed } = await new Workspace(runtime).roundTrip(agent, [model], { flags: RESOLVE });
        expect(model.requests).toHaveLength(12);
        expect(new Set(said(replayed)).size).toBe(12);
      });
    }
  },
  ONE_CLI,
);
