import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { cleanUp } from "../support/cleanup.ts";
import { startServer } from "../support/http2/start-server.ts";
import { Running } from "../support/running.ts";
import { describeWith } from "../support/toolchains.ts";
import { closedPort, startUpstream } from "../support/upstream.ts";
import { startFourOrigins } from "./four-origins.ts";
import { GO_TEST_TIMEOUT_MS, GoProject } from "./go-hook-project.ts";

setDefaultTimeout(GO_TEST_TIMEOUT_MS);
afterAll(cleanUp);

describeWith("go")("the Go hook's client", () => {
  test.each([[[]], [["--no-values"]]])("replays loopback, other hosts and a refusal with flags %j", async (extra) => {
    const project = new GoProject("clients");
    const { urls, upstreams, flags, tokens } = await startFourOrigins();
    const closed = `127.0.0.1:${await closedPort()}`;
    const command = [project.build(), ...urls, `http://${closed}`, "own"];
    const { replayed } = await project.roundTrip(command, upstreams, { flags: [...flags, ...extra] });
    expect(replayed.stdout.trim().split("\n")).toEqual([
      ...tokens().map((token) => `HTTP/1.1 ${token}`),
      `true dial tcp ${closed}: connect: connection refused`,
      "HTTP/1.1 own",
    ]);
  });

  test("speaks HTTP/2", async () => {
    const [project, server] = [new GoProject("clients"), await startServer("server.mjs", true)];
    const { replayed } = await project.roundTrip([project.build(), server.origin], [server]);
    expect(replayed.stdout).toStartWith("HTTP/2.0 ");
  });

  test("is a plain client outside a run", async () => {
    const upstream = await startUpstream();
    const { stdout } = await new Running([new GoProject("clients").build(), upstream.origin]).finished;
    expect(stdout).toBe(`HTTP/1.1 ${upstream.requests[0].token}\n`);
  });
});
