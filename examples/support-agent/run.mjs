// Records agent.mjs with its databases and tools, then replays it without them. README.md explains each step.
import { cpSync, mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startModel } from "../shared/planned-model.mjs";
import { terminalIn } from "../shared/terminal.mjs";
import { startDatabases } from "./databases.mjs";

const PLAN = [
  ["count_stock", { title: "Persuasion" }],
  ["track_parcel", { id: "P-17" }],
];

const folder = mkdtempSync(join(tmpdir(), "support-agent-"));
for (const name of ["agent.mjs", "tools", "codeinstances.json"])
  cpSync(join(import.meta.dirname, name), join(folder, name), { recursive: true });
symlinkSync(join(import.meta.dirname, "../../node_modules"), join(folder, "node_modules"));
const [model, databases] = await Promise.all([startModel(PLAN), startDatabases(folder)]);
const { run } = terminalIn(folder, { MODEL_URL: model.url, ...databases.env });

await run(`codeinstances record --tool 'tools/*' -o run.instance -- node agent.mjs ada "Where is my book?"`);
model.stop();
await run("codeinstances show run.instance");

// The database is still up, and a replay adds no note to it.
await run("codeinstances replay run.instance");
await run(`psql -XAt "$DATABASE_URL" -c "SELECT count(*) FROM notes"`);

// Now the databases are gone, and so are the tools.
await databases.stop();
await run("rm -r data tools");
await run("codeinstances replay run.instance");

await run("sed -i.old 's/ORDER BY id/ORDER BY id DESC/' agent.mjs");
await run("codeinstances replay run.instance", 1);

console.log(`\nThe agent and the run are in ${folder}`);
