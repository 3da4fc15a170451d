// Which of `npm run test:unit`, `npm test` and `npm run test:extended` runs a test. .ci/test.ts starts all three.

/** Set by `npm run test:unit`. Suites that need the build or a toolchain then declare no tests. */
export const UNIT_ONLY = process.env.CODEINSTANCES_TEST_UNIT_ONLY === "true";

export const EXTENDED_TAG = "@extended";

/** Moves the test or suite with this title from `npm test` to `npm run test:extended`. */
export function extended(title: string) {
  return `${title} ${EXTENDED_TAG}`;
}

/** Fails a test that needs more than a unit test may, even on a machine that happens to have it. */
export function refuseInUnitTests(what: string) {
  if (UNIT_ONLY)
    throw new Error(`A unit test can't use ${what}: declare it with describeRuntimes, testWith or testWithBuild`);
}

/** Before a command, runs it in a network namespace with nothing but a loopback. */
export const IN_OWN_NETWORK = [
  "unshare",
  process.geteuid?.() === 0 ? "-n" : "-rn",
  "sh",
  "-c",
  'ip link set lo up && exec "$@"',
  "sh",
];
