import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { PLUGIN } from "../support/pytest.ts";
import { BUN, BUNDLE, NODE } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { interleaved, ms, printTable, program, run } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const TESTS = 300;
const WAYS = [
  { name: "bare", env: {} },
  { name: "record", env: { ...PLUGIN, MARKED: "1", CODEINSTANCES_MODE: "record" } },
  { name: "replay", env: { ...PLUGIN, MARKED: "1" } },
];
const CASES = Object.entries({ "No call": "", "One HTTPS call on a new connection": PORT }).flatMap(([title, port]) =>
  Object.entries({ Bun: BUN, Node: NODE }).map(([on, interpreter]) => ({ title, port, on, interpreter })),
);

const rows = [];
for (const { title, port, on, interpreter } of CASES) {
  const cwd = temporaryFolder();
  const cli = join(cwd, "codeinstances");
  writeFileSync(cli, `#!/bin/sh\nexec '${interpreter}' '${BUNDLE}' "$@"\n`, { mode: 0o755 });
  copyFileSync(program("pytest_suite.py"), join(cwd, "test_suite.py"));
  writeFileSync(join(cwd, "roots.pem"), testAuthority.certificate);
  writeFileSync(join(cwd, "codeinstances.json"), '{"record": {"upstream-ca": "roots.pem"}}');
  const { bare, record, replay } = await interleaved(WAYS, async (way) => {
    async function time(tests: number) {
      const env = { ...way.env, CODEINSTANCES_EXECUTABLE: cli, PORT: port, ROOTS: "roots.pem", TESTS: `${tests}` };
      return (await run([toolchain("pytest"), "-m", "pytest", "-q"], { cwd, env })).milliseconds;
    }
    const [one, all] = [await time(1), await time(TESTS + 1)];
    return { one, each: (all - one) / TESTS };
  });
  rows.push([
    title,
    on,
    ms(bare.each),
    ms(replay.each - bare.each),
    ms(record.each - bare.each),
    ms(replay.one - bare.one),
  ]);
}
const heading = [
  "Each test makes",
  "Recorder on",
  "Takes without us",
  "Added on replay",
  "Added while recording",
  "Added once to a replay",
];
printTable(`${TESTS} marked tests under pytest`, heading, rows);
