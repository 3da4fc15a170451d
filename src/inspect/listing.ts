import { readAnyInstance } from "../format/any-instance.ts";
import { glance, readStart } from "../format/glance.ts";
import type { Codecs } from "../model/codecs.ts";
import type { ByteSource } from "../model/files.ts";
import type { Listing } from "../model/summary.ts";
import { summarize, summarizeFile } from "./summarize.ts";

/** From the file's own summary if it has one, and otherwise from its calls. */
export async function listRun(source: ByteSource, codecs: Codecs, name: string): Promise<Listing> {
  const found = glance(source, codecs);
  if (found) return found;
  if (readStart(source)) return summarizeFile(source, codecs, name);
  // It is the Go tool's, or else this says what is wrong with it.
  const run = await readAnyInstance(source, codecs, name);
  return { id: run.id, start: run.start, summary: await summarize(run, codecs) };
}
