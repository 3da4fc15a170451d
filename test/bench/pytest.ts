import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { PLUGIN } from "../support/pytest.ts";
import { BUNDLE } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { interleaved, ms, printTable, program, run } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const TESTS = 300;
const WAYS = [
  { name: "bare", env: {} },
  { name: "record", env: { ...PLUGIN, MARKED: "1", CODEINSTANCES_MODE: "record" } },
  { name: "replay", env: { ...PLUGIN, MARKED: "1" } },
];

const rows = [];
for (const [title, port] of Object.entries({ "No call": "", "One HTTPS call on a new connection": PORT })) {
  const cwd = temporaryFolder();
  copyFileSync(program("pytest_suite.py"), join(cwd, "test_suite.py"));
  writeFileSync(join(cwd, "roots.pem"), testAuthority.certificate);
  writeFileSync(join(cwd, "codeinstances.json"), '{"record": {"upstream-ca": "roots.pem"}}');
  const { bare, record, replay } = await interleaved(WAYS, async (way) => {
    async function time(tests: number) {
      const env = { ...way.env, CODEINSTANCES_EXECUTABLE: BUNDLE, PORT: port, ROOTS: "roots.pem", TESTS: `${tests}` };
      return (await run([toolchain("pytest"), "-m", "pytest", "-q"], { cwd, env })).milliseconds;
    }
    const [one, all] = [await time(1), await time(TESTS + 1)];
    return { one, each: (all - one) / TESTS };
  });
  rows.push([
    title,
    ms(bare.each),
    ms(replay.each - bare.each),
    ms(record.each - bare.each),
    ms(replay.one - bare.one),
  ]);
}
const heading = [
  "Each test makes",
  "Takes without us",
  "Added on replay",
  "Added while recording",
  "Added once to a replay",
];
printTable(`${TESTS} marked tests under pytest`, heading, rows);
