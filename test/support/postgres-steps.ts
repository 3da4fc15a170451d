import { join } from "node:path";
import { startPostgres } from "./postgres.ts";
import { NODE, RUNTIMES } from "./runtimes.ts";
import { ROOT } from "./toolchains.ts";
import { succeeded, Workspace } from "./workspace.ts";

export const PROGRAMS = join(ROOT, "test/interop/programs/postgres");

/** The command that runs these steps: see steps.mjs. They are in a file, so that they aren't in the command line too. */
export function steps(workspace: Workspace, list: readonly unknown[]) {
  return [
    NODE,
    join(PROGRAMS, "steps.mjs"),
    workspace.write(`steps-${Bun.hash(JSON.stringify(list))}.json`, JSON.stringify(list)),
  ];
}

/** Records the steps against a new server that has run `schema`. The server is left running. */
export async function recordSteps(schema: string, list: readonly unknown[], { env = {}, flags = [] } = {}) {
  const [workspace, server] = [new Workspace(RUNTIMES[0]), await startPostgres()];
  server.sql(schema);
  const options = { env: { DATABASE_URL: server.url, ...env } };
  const recorded = succeeded(await workspace.record(steps(workspace, list), { ...options, flags }));
  return { workspace, server, recorded, options };
}
