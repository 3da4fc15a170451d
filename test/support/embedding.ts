import { expect } from "bun:test";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { Running } from "./running.ts";
import { BUNDLE } from "./runtimes.ts";
import { ROOT } from "./toolchains.ts";
import { succeeded, type Workspace } from "./workspace.ts";

/**
 * Runs `main` with the library, on the workspace's runtime, and gives what it returns. Only its text is copied, so it
 * gets its data as `input`. The process must end by itself, and print nothing else.
 */
export async function embed(workspace: Workspace, main, input = {}) {
  const { name, command } = workspace.runtime;
  const library = pathToFileURL(name === "deno" ? join(ROOT, "mod.ts") : join(dirname(BUNDLE), "mod.js"));
  const source = `import * as library from "${library}";
console.log(JSON.stringify(await (${main})(library, ${JSON.stringify(input)})));`;
  const config = name === "deno" ? ["--config", join(ROOT, "deno.json")] : [];
  const script = [...command.slice(0, -1), ...config, workspace.write("embedding.mjs", source)];
  const options = { cwd: workspace.folder, env: { TMPDIR: workspace.path("tmp") } };
  const { stdout, stderr } = succeeded(await new Running(script, options).finished);
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}
