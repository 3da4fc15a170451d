import type { test as runnersTest } from "node:test";
import type { InstanceOptions } from "./options.cjs";

declare module "node:test" {
  interface TestOptions {
    /** How a marked test is recorded and replayed. */
    instance?: InstanceOptions;
  }
}

/** Node's `test`, whose tests are recorded and replayed. */
export declare const test: typeof runnersTest;
export declare const it: typeof runnersTest;
export type { InstanceOptions };
