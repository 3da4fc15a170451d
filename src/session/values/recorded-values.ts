import { decodeUtf8 } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { TemporaryFolder } from "../../model/files.ts";
import { readWhole, type StoredBytes, sizeOf } from "../../model/run.ts";

const PROCESS_LINE = /^\{"process":"([A-Za-z0-9]{1,64})"/;

/** About the longest text that a runtime can hold. */
const MOST_BYTES = 500_000_000;

export interface RecordedValues {
  readonly byProcess: ReadonlyMap<string, readonly string[]>;
  /** The run drew key material that wasn't kept. */
  readonly drewEntropy: boolean;
}

export function readRecordedValues(pieces: readonly StoredBytes[]): RecordedValues {
  if (sizeOf(pieces) > MOST_BYTES)
    throw new CodeInstancesError(
      "limit",
      "the run's clock and random values take more than 500 MB, which is too much to replay",
    );
  const byProcess = new Map<string, string[]>();
  let drewEntropy = false;
  // What follows the last line end is empty, or a line that the recording's end cut short.
  for (const line of decodeUtf8(readWhole(pieces)).split("\n").slice(0, -1)) {
    const id = PROCESS_LINE.exec(line)?.[1];
    if (id === undefined) drewEntropy ||= /"note": ?"entropy"/.test(line);
    else if (!byProcess.get(id)?.push(line)) byProcess.set(id, [line]);
  }
  return { byProcess, drewEntropy };
}

/** Gives each process a file of its own, so that none has to read the others' values. Returns the folder. */
export function layOutValues({ byProcess }: RecordedValues, folder: TemporaryFolder): string {
  folder.makeFolder("recorded");
  for (const [id, lines] of byProcess) folder.write(`recorded/${id}.jsonl`, `${lines.join("\n")}\n`);
  folder.write("recorded/index.jsonl", [...byProcess.values()].map(([first]) => `${first}\n`).join(""));
  return `${folder.path}/recorded`;
}
