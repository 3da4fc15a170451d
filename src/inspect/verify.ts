import { withRun } from "../format/with-run.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Runtime } from "../model/runtime.ts";

export type Verification =
  | { readonly status: "intact"; readonly id: string }
  | { readonly status: "unfinished" | "damaged"; readonly message: string };

/** Throws for a file that is missing or isn't an instance. */
export async function verify(runtime: Runtime, path: string): Promise<Verification> {
  try {
    const id = await withRun(runtime, path, (run) => run.id);
    if (id !== undefined) return { status: "intact", id };
    return { status: "unfinished", message: `${path} is unfinished: it has no seal, so it can't be checked` };
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "damaged")
      return { status: "damaged", message: error.message };
    throw error;
  }
}
