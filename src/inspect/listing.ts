import { type Glance, glance } from "../format/glance.ts";
import { withRun } from "../format/with-run.ts";
import type { Runtime } from "../model/runtime.ts";
import { summarize } from "./summarize.ts";

export interface Listing extends Glance {
  readonly file: string;
}

/** From the file's own summary if it has one, and otherwise from its calls. */
export async function listRun(runtime: Runtime, file: string): Promise<Listing> {
  const source = runtime.files.open(file);
  const found = await glance(source).finally(() => source.close());
  if (found) return { file, ...found };
  return withRun(runtime, file, async (run) => ({
    file,
    id: run.id,
    start: run.start,
    summary: await summarize(run, runtime.codecs),
  }));
}
