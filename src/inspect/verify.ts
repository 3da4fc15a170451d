import { withRun } from "../format/with-run.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Signature } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";

export type Verification =
  | { readonly status: "intact"; readonly id: string; readonly signatures: readonly Signature[] }
  | { readonly status: "unfinished" | "damaged"; readonly message: string };

/** Throws for a file that is missing or isn't an instance. */
export async function verify(runtime: Runtime, path: string): Promise<Verification> {
  try {
    const { id, signatures = [] } = await withRun(runtime, path, (run) => run);
    if (id !== undefined) return { status: "intact", id, signatures };
    return { status: "unfinished", message: `${path} is unfinished: it has no seal, so it can't be checked` };
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "damaged")
      return { status: "damaged", message: error.message };
    throw error;
  }
}
