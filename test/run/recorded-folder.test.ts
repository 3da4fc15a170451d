import { afterAll, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { recordedFolder } from "../../src/run/recorded-folder.ts";
import { runtime } from "../../src/runtime/runtime.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

function folderWith(files: Record<string, string>) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

const chosen = (command: string[], here: string, directory: string) =>
  recordedFolder({ ...runtime, processes: { directory: () => here } } as never, { command, directory } as never);

const SCRIPTS = { "package.json": '{"scripts": {"agent" : "node a.js", "start": "node a.js"}}' };

test.each([
  ["python3 agent.py", { "agent.py": "" }],
  ["python3 -m shop.agent", { "shop/agent.py": "" }],
  ["uv run python -m shop", { "shop/__main__.py": "" }],
  ["uv run agent", { "pyproject.toml": "" }],
  ["npm run --silent agent -- x", SCRIPTS],
  ["npm start", SCRIPTS],
  ["env A=1 yarn agent", SCRIPTS],
  ["/usr/bin/pnpm agent", SCRIPTS],
  ["bun run agent", SCRIPTS],
  ["node --run agent", SCRIPTS],
  ["npm run -w app serve", SCRIPTS],
  ["npm --prefix app start", { "app/package.json": "{}" }],
  ["npx tool", { "node_modules/.bin/tool": "" }],
  ["deno task agent", { "deno.jsonc": '{"tasks": { /* ours */ "agent": "deno run a.ts"}}' }],
  ["go run .", { "go.mod": "" }],
  ["make agent", { Makefile: "" }],
  [["sh", "-c", "true && A=1 npm run agent > out"], SCRIPTS],
  [["bash", "-ec", "python3 'agent.py' | cat"], { "agent.py": "" }],
])("%p runs here if it can, and else in the recorded folder", (written, files) => {
  const command = typeof written === "string" ? written.split(" ") : written;
  const [empty, checkout, recorded] = [folderWith({}), folderWith(files), folderWith(files)];
  expect(chosen(command, empty, recorded)).toBe(recorded);
  expect(chosen(command, checkout, recorded)).toBeUndefined();
  expect(chosen(command, empty, join(recorded, "gone"))).toBeUndefined();
});

test("a folder below the project is in it, and another project isn't", () => {
  const recorded = folderWith(SCRIPTS);
  const command = ["npm", "run", "agent"];
  expect(chosen(command, join(folderWith({ ...SCRIPTS, "runs/a": "" }), "runs"), recorded)).toBeUndefined();
  expect(chosen(command, folderWith({ "package.json": '{"scripts": {"lint": ""}}' }), recorded)).toBe(recorded);
});

test("an argument of a script that has an absolute path isn't a package's script", () => {
  expect(chosen(["node", "/srv/main.js", "start"], folderWith({}), folderWith(SCRIPTS))).toBeUndefined();
});
