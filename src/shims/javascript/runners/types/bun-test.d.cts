import type { test as runnersTest } from "bun:test";
import type { InstanceOptions } from "./options.cjs";

declare module "bun:test" {
  interface TestOptions {
    /** How a marked test is recorded and replayed. */
    instance?: InstanceOptions;
  }
}

/** Bun's `test`, whose tests are recorded and replayed. */
export declare const test: typeof runnersTest;
export declare const it: typeof runnersTest;
export type { InstanceOptions };
