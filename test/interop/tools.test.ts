import { afterAll, expect } from "bun:test";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { cleanUp } from "../support/cleanup.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import type { Incoming } from "../support/upstream.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { startFourOrigins } from "./four-origins.ts";

afterAll(cleanUp);

/** Records and replays with the workspace as the home folder, and gives what both runs printed. */
async function roundTrip(workspace: Workspace, command: string[], { upstreams, flags }, variables = {}) {
  const env = { HOME: workspace.folder, GIT_CONFIG_NOSYSTEM: "1", ...variables };
  const { stdout } = succeeded(await workspace.record(command, { flags, env }));
  for (const upstream of upstreams) await upstream.stop();
  expect(succeeded(await workspace.replay([], { env })).stdout).toBe(stdout);
  return stdout;
}

testWith("curl")("curl replays", async () => {
  const origins = await startFourOrigins();
  const command = [toolchain("curl"), "-sSf", "-d", "hello", ...origins.urls];
  expect(await roundTrip(new Workspace(RUNTIMES[0]), command, origins)).toBe(origins.tokens().join(""));
  expect(origins.tokens()).toHaveLength(4);
});

const WGETRCS = {
  "no wgetrc": undefined,
  "a wgetrc that turns proxies off": ".wgetrc",
  "a wgetrc named by WGETRC": "settings",
};
const OWN_WGETRC = [
  "\uFEFFheader = X-Own: kept",
  "use_proxy = off",
  "no_proxy = 127.0.0.1",
  "proxy_user = someone",
  "proxy_password = something",
].join("\r\n");

for (const [title, file] of Object.entries(WGETRCS)) {
  testWith("wget")(`wget replays with ${title}`, async () => {
    const [workspace, origins] = [new Workspace(RUNTIMES[0]), await startFourOrigins()];
    const path = file && workspace.write(file, OWN_WGETRC);
    const command = [toolchain("wget"), "-nv", "-t1", "-O-", ...origins.urls];
    const stdout = await roundTrip(workspace, command, origins, { WGETRC: file === "settings" ? path : undefined });
    expect(stdout).toBe(origins.tokens().join(""));
    const kept = origins.upstreams.map(({ requests }) => requests[0].head.includes("X-Own: kept"));
    expect(kept).toEqual(Array(4).fill(file !== undefined));
  });
}

testWith("git")("git clone replays", async () => {
  const workspace = new Workspace(RUNTIMES[0]);
  const git = (args: string[], env = {}, input = "") =>
    execFileSync(toolchain("git"), args, {
      cwd: workspace.folder,
      env: cleanEnvironment({ HOME: workspace.folder, GIT_CONFIG_NOSYSTEM: "1", ...env }),
      input: Buffer.from(input, "latin1"),
    }).toString("latin1");
  const subject = randomUUID();
  git(["init", "-q", "served"]);
  git([
    "-C",
    "served",
    "-c",
    "user.name=a",
    "-c",
    "user.email=a@example.test",
    "commit",
    "--allow-empty",
    "-m",
    subject,
  ]);

  async function backend(request: Incoming) {
    await request.readBody();
    const header = (name: string) => new RegExp(`^${name}: (.*)`, "im").exec(request.head)?.[1];
    const [PATH_INFO, QUERY_STRING] = request.path.split("?");
    const variables = {
      GIT_PROJECT_ROOT: workspace.folder,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: header("Git-Protocol"),
      REQUEST_METHOD: request.head.split(" ")[0],
      CONTENT_TYPE: header("Content-Type"),
      PATH_INFO,
      QUERY_STRING,
    };
    const answer = git(["http-backend"], variables, request.body);
    const length = answer.length - answer.indexOf("\r\n\r\n") - 4;
    await request.send(`HTTP/1.1 200 OK\r\nContent-Length: ${length}\r\n${answer}`);
  }

  const origins = await startFourOrigins({ "*": backend });
  const script =
    'for url; do rm -rf copy; "$0" clone -q "$url/served" copy && "$0" -C copy log --format=%s || exit; done';
  const command = ["sh", "-c", script, toolchain("git"), ...origins.urls];
  expect(await roundTrip(workspace, command, origins)).toBe(`${subject}\n`.repeat(4));
  for (const { requests } of origins.upstreams) expect(requests.at(-1).path).toBe("/served/git-upload-pack");
});
