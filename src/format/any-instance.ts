import type { Codecs } from "../model/codecs.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { ByteSource } from "../model/files.ts";
import type { Run } from "../model/run.ts";
import type { Watch } from "../model/watch.ts";
import { readInstance } from "./reader.ts";

/** Reads an instance, ours or the Go tool's. */
export async function readAnyInstance(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  watch: Watch = {},
): Promise<Run> {
  watch.signal?.throwIfAborted();
  try {
    return await readInstance(source, codecs, name, watch);
  } catch (error) {
    if (!(error instanceof CodeInstancesError && error.code === "foreign") || source.size === 0) throw error;
    const { looksLikeHar } = await import("./har/looks-like-har.ts");
    if (looksLikeHar(source, name)) {
      const advice = `make an instance of it with codeinstances import ${name} -o OUT`;
      throw new CodeInstancesError("foreign", `${name} is a HAR file: ${advice}`);
    }
    const { readJsonInstance } = await import("./json-instance/read-json-instance.ts");
    const run = await readJsonInstance(source, codecs, name);
    if (!run) throw error;
    return run;
  }
}
