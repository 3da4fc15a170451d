import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import { readInstance } from "./reader.ts";

/** Opens an instance for the length of one task. The run's bodies can't be read after it. */
export async function withRun<T>(runtime: Runtime, path: string, task: (run: Run) => T | Promise<T>): Promise<T> {
  const source = runtime.files.open(path);
  try {
    return await task(await readInstance(source, runtime.codecs, path));
  } finally {
    source.close();
  }
}
