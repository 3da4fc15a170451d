import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { RUNTIMES } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { figuresOf, interleaved, printTable, program, run } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const cwd = temporaryFolder();
writeFileSync(join(cwd, "roots.pem"), testAuthority.certificate);
const cli = (...words) => run([...RUNTIMES[0].command, ...words], { cwd, env: { SSL_CERT_FILE: "roots.pem" } });
const script = [program("system_calls.py"), PORT];

// `-I` skips the shim, so only the gate leads the calls to the proxy.
const ways = [
  { name: "The shim, no gate", flag: "--no-gate", python: [toolchain("python")] },
  { name: "The shim and the gate", flag: "--gate", python: [toolchain("python")] },
  { name: "The gate alone", flag: "--gate", python: [toolchain("python"), "-I"] },
];
const results = await interleaved(ways, async ({ flag, python }) => ({
  ...figuresOf(await cli("record", flag, "--no-values", "--", ...python, ...script)),
  "All of `record -- true`": (await cli("record", flag, "--", "true")).milliseconds * 1000,
}));
const format = (time) => (time < 1000 ? `${time.toPrecision(time < 10 ? 2 : 3)} µs` : `${(time / 1000).toFixed(1)} ms`);
printTable(
  "The gate, while recording",
  ["", ...Object.keys(results)],
  Object.keys(results[ways[0].name]).map((act) => [act, ...Object.values(results).map((times) => format(times[act]))]),
);
