import type { test as runnersTest } from "vitest";
import type { InstanceOptions } from "./options.cjs";

declare module "vitest" {
  interface TestOptions {
    /** How a marked test is recorded and replayed. */
    instance?: InstanceOptions;
  }
}

/** Vitest's `test`, whose tests are recorded and replayed. */
export declare const test: typeof runnersTest;
export declare const it: typeof runnersTest;
export type { InstanceOptions };
