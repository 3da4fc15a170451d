import { afterAll } from "bun:test";
import { cleanUp } from "../../support/cleanup.ts";
import { OTHER_RUNNERS, RUNNERS, type Runner } from "../../support/javascript-runners.ts";
import { extended } from "../../support/suites.ts";
import { describeWith } from "../../support/toolchains.ts";

/** Declares a suite for each JavaScript test runner. Those on other pools and versions are in the extended suite. */
export function describeRunners(title: string, declare: (runner: Runner) => void) {
  for (const runner of [...RUNNERS, ...OTHER_RUNNERS]) {
    const whole = `${title} under ${runner.name}`;
    describeWith(...runner.needs)(RUNNERS.includes(runner) ? whole : extended(whole), () => {
      afterAll(cleanUp);
      declare(runner);
    });
  }
}
