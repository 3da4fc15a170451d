// The whole soak: its scenarios at full size, then the fuzz tests with more cases.
import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { IN_OWN_NETWORK } from "../support/suites.ts";

const seed = process.env.CODEINSTANCES_SOAK_SEED || String(randomInt(2 ** 31));
const env = {
  CODEINSTANCES_FUZZ_ROUNDS: "20",
  ...process.env,
  CODEINSTANCES_SOAK: "full",
  CODEINSTANCES_SOAK_SEED: seed,
};

console.log(`CODEINSTANCES_SOAK_SEED=${seed}`);
/** The gate's scenarios let connections escape, so they get a network of their own. */
const PARTS = [
  { filter: "soak/", prefix: [] },
  { filter: "gate/soak", prefix: IN_OWN_NETWORK },
  { filter: "fuzz", prefix: [] },
];
const failed = PARTS.filter(({ filter, prefix }) => {
  const [command, ...words] = [...prefix, process.execPath, "test", "--timeout", "600000", filter];
  return spawnSync(command, words, { env, stdio: "inherit" }).status !== 0;
});
console.log(`${failed.length > 0 ? "Failed" : "Passed"} with CODEINSTANCES_SOAK_SEED=${seed}`);
process.exit(failed.length > 0 ? 1 : 0);
