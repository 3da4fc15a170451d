import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { until } from "../support/split.ts";
import { toolchain } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { folder } from "./support/contenders.ts";
import { mb, ms, printTable, program, start } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const REQUESTS = Number(process.env.CODEINSTANCES_BENCH_REQUESTS ?? 50_000);
const AT_ONCE = 50;
const BODY = JSON.stringify({ question: "Where is my order? ".repeat(26) });
const [authority, runs] = [join(folder, "service.pem"), join(folder, "runs")];
writeFileSync(authority, testAuthority.certificate);
const env = { SSL_CERT_FILE: authority, NODE_EXTRA_CA_CERTS: authority, API_KEY: `sk-${crypto.randomUUID()}` };

const residentMemory = (pid) => Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "latin1"))[1]) / 1000;

/** The time is the whole load's, divided by its requests. The memory is the first process's, after each fifth. */
async function load(command: (port: string) => string[]) {
  const port = `${await closedPort()}`;
  const { child, ended } = start(command(port), { env });
  const ask = () => fetch(`http://127.0.0.1:${port}/ask`, { method: "POST", body: BODY });
  await until(() => ask().catch(() => false));
  const [started, memory] = [performance.now(), []];
  let sent = 0;
  async function client() {
    while (sent++ < REQUESTS) {
      if (sent % (REQUESTS / 5) === 0) memory.push(residentMemory(child.pid));
      const response = await ask();
      if (!response.ok || !(await response.text())) throw new Error(`a request failed with ${response.status}`);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, client));
  const each = (performance.now() - started) / REQUESTS;
  child.kill();
  const { stderr } = await ended;
  if (/warning/.test(stderr)) throw new Error(stderr);
  return { each, memory };
}

const rows = [];
for (const [server, words] of Object.entries({
  "node:http": [NODE, program("service.mjs")],
  FastAPI: [toolchain("servers"), program("service.py")],
})) {
  const bare = await load((port) => [...words, port, PORT]);
  for (const { name, command: cli } of RUNTIMES) {
    for (const keep of ["failed", "all"]) {
      const flags = ["record", "--split", "--keep", keep, "-o", runs, "--"];
      const { each, memory } = await load((port) => [...cli, ...flags, ...words, port, PORT]);
      const files = readdirSync(runs).length;
      if (files !== (keep === "all" ? REQUESTS + 1 : 0)) throw new Error(`--keep ${keep} left ${files} files`);
      rmSync(runs, { recursive: true });
      rows.push([server, name, keep, ms(bare.each), ms(each - bare.each), memory.map(mb).join(", ")]);
    }
  }
}
printTable(
  `${REQUESTS.toLocaleString("en")} requests with two calls each, ${AT_ONCE} at once`,
  ["Server", "On", "--keep", "Each, with no recorder", "Added", "Recorder's memory after each fifth"],
  rows,
);
