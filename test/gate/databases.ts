import { expect } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createServerAuthority } from "../../examples/demo/stand-in/authority.mjs";
import { runtime as ownRuntime } from "../../src/runtime/runtime.ts";
import { withRun } from "../../src/store/open-run.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { BUN, DENO, NODE, type Runtime } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";
import { source } from "./support.ts";

/** An authority that the recorder isn't told of. Its server's certificate is for 127.0.0.1 alone. */
export const privateAuthority = await createServerAuthority(["127.0.0.1"]);
export const otherAuthority = await createServerAuthority(["127.0.0.1"]);

export function fileWith(text: string) {
  const path = join(temporaryFolder(), "file.pem");
  writeFileSync(path, text, { mode: 0o600 });
  return path;
}

export const python = (client: string, address: string, options = {}) => [
  toolchain("python"),
  source("database.py"),
  client,
  address,
  JSON.stringify(options),
];

const INTERPRETERS = { node: [NODE], bun: [BUN], deno: [DENO, "run", "-A"] };

export const javascript = ({ name }: Runtime, client: string, options: object) => [
  ...INTERPRETERS[name],
  source("database.mjs"),
  client,
  JSON.stringify(options),
];

/** It prints as the other clients do, and never fails. */
export const psql = (address: string) => [
  "sh",
  "-c",
  `"$0" "$1" -XwAtF ' ' -c "select 'ok', gen_random_uuid(), ssl from pg_stat_ssl where pid = pg_backend_pid()$QUERY_SUFFIX" 2>&1 || true`,
  toolchain("psql"),
  address,
];

/** Runs several clients in one run, one after another. A line of dashes follows what each prints. */
export function inTurn(commands: readonly string[][]) {
  const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;
  return ["sh", "-c", commands.map((command) => `${command.map(quoted).join(" ")}; echo ---`).join("\n")];
}

export function blocksOf(stdout: string) {
  return stdout.split("---\n").slice(0, -1);
}

/** Without what differs on every connection. */
const steady = (stdout: string) => stdout.replace(/^ok ([\da-f-]{36}|\d+ \d+)/gm, "ok");

/** All that the file's calls hold, unpacked. */
export function keptBytes(workspace: Workspace) {
  return withRun(ownRuntime, workspace.path(FILE), ({ events }) =>
    events.map((event) => (event.kind === "data" ? Buffer.from(event.bytes.read()).toString("latin1") : "")).join(""),
  );
}

interface Trial {
  readonly env?: Record<string, string>;
  readonly flags?: string[];
}

/** Records the clients, which must print what they do with no recorder. `replay` must then print the same. */
export async function recordClients(runtime: Runtime, commands: readonly string[][], { env, flags }: Trial = {}) {
  const workspace = new Workspace(runtime);
  const home = { HOME: workspace.folder };
  const command = inTurn(commands);
  const [bare, recorded] = await Promise.all([
    new Running(command, { env: { ...home, ...env } }).finished,
    workspace.record(command, { env: { ...home, ...env }, flags }),
  ]);
  expect(blocksOf(steady(succeeded(recorded).stdout)), recorded.stderr).toEqual(blocksOf(steady(bare.stdout)));
  const { PGPASSWORD, ...withoutPassword } = { ...home, ...env };
  async function replay(replayFlags: string[] = []) {
    const replayed = await workspace.replay([], { env: withoutPassword, flags: replayFlags });
    expect(succeeded(replayed).stdout).toBe(recorded.stdout);
  }
  return { workspace, home, printed: blocksOf(recorded.stdout), stderr: recorded.stderr, replay };
}
