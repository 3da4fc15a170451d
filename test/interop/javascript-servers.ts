import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { TEST_HOST, testAuthority } from "../support/authority.ts";
import { cleanUpLater } from "../support/cleanup.ts";
import { BUN, DENO, NODE, RUNTIMES } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { toolchain } from "../support/toolchains.ts";

export const RESOLVE = ["--resolve", `${TEST_HOST}=127.0.0.1`];

/** Client-by-client tests need the CLI on one runtime only. */
export const ONE_CLI = RUNTIMES.slice(0, 1);

/** What a recorded program can run on. `label` goes in a test's title, and puts all but Node in the extended suite. */
export const ENGINES = [
  { name: "Node", command: () => [NODE], needs: [] },
  { name: "the current Node", command: () => [toolchain("current-node")], needs: ["current-node"] },
  { name: "Bun", command: () => [BUN], needs: [] },
  { name: "Deno", command: () => [DENO, "run", "-A", "--node-modules-dir=manual"], needs: [] },
].map((engine) => ({ ...engine, label: engine.name === "Node" ? engine.name : extended(engine.name) }));

export function program(name: string) {
  return join(import.meta.dirname, "programs/javascript", name);
}

/** Plain and TLS, by address and by name. Each request and WebSocket message gets a new token, kept in `answers`. */
export function startServers() {
  const answers: string[] = [];
  const answer = () => answers[answers.push(randomUUID()) - 1];
  const servers = [undefined, testAuthority.identity].map((tls) =>
    Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      tls,
      fetch: (request, server) => (server.upgrade(request) ? undefined : new Response(answer())),
      websocket: { message: (socket) => void socket.send(answer()) },
    }),
  );
  const stop = async () => void servers.map((server) => server.stop(true));
  cleanUpLater(stop);
  const origins = servers.flatMap(({ url }) => [url.origin, url.origin.replace("127.0.0.1", TEST_HOST)]);
  return { origins, answers, stop };
}
