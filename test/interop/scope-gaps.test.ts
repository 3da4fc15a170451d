import { afterAll, expect } from "bun:test";
import { once } from "node:events";
import { connect } from "node:http2";
import { dirname, join } from "node:path";
import { cleanUp } from "../support/cleanup.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { startSplit } from "../support/split.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";

const PROGRAMS = join(import.meta.dirname, "programs");
afterAll(cleanUp);

async function warningsAfterOneRequest(command, env = {}) {
  const server = await startSplit(new Workspace(RUNTIMES[0]), command, { env });
  const session = connect(server.origin);
  const request = session.request({ ":method": "POST", te: "trailers" }).end().resume();
  await once(request, "trailers");
  session.destroy();
  return (await server.stop()).stderr;
}

testWith()("a file or trailers that Node sends over HTTP/2 are named as not kept", async () => {
  const said = await warningsAfterOneRequest((port) => [
    NODE,
    join(PROGRAMS, "javascript/scopes/unkept.mjs"),
    `${port}`,
  ]);
  expect(said).toContain("could not keep or compare a body that respondWithFile sends");
  expect(said).toContain("could not keep or compare a response's HTTP/2 trailers");
});

testWith("servers")("so are ASGI's trailers, and what Python loses for want of a descriptor", async () => {
  const hypercorn = join(dirname(toolchain("servers")), "hypercorn");
  const said = await warningsAfterOneRequest((port) => [hypercorn, "unkept_app:app", "-b", `127.0.0.1:${port}`], {
    PYTHONPATH: join(PROGRAMS, "servers"),
  });
  expect(said).toContain("a response's ASGI trailers can't be kept or compared");
  expect(said).toContain("may hold each other's calls: Too many open files");
});
