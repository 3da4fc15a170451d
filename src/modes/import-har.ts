import { type HarTraffic, readHar } from "../format/har/read-har.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Runtime } from "../model/runtime.ts";
import { VERSION } from "../model/version.ts";
import { shortened } from "../model/wording.ts";
import { createFileLog } from "./file-log.ts";
import { findSecrets, type RedactOptions } from "./run-secrets.ts";

export interface ImportOptions extends RedactOptions {
  /** Must not exist. */
  readonly output: string;
  readonly keepSecrets?: boolean;
  onWarning?(message: string): void;
}

export interface ImportedRun {
  readonly id: string;
  readonly calls: number;
  /** How many secrets were replaced. */
  readonly replaced: number;
  /** What couldn't be brought over. The instance keeps these too. */
  readonly caveats: readonly string[];
}

/** Makes an instance of a HAR file's traffic, redacted as a recording in this environment would be. */
export async function importHar(runtime: Runtime, path: string, options: ImportOptions): Promise<ImportedRun> {
  const { output, onWarning = (): void => {} } = options;
  if (runtime.files.kindOf(output))
    throw new CodeInstancesError("file", `${output} already exists, and import never overwrites`);
  const { redactor, stored } = findSecrets(runtime, runtime.processes.environment(), options);
  const { creator, requires, startedAt, calls, events, caveats } = readHarFile(runtime, path, onWarning);
  const log = await createFileLog(runtime, { path: output, redactor, onWarning, onLoss: () => {} });
  const savedBy = creator && ` saved by ${shortened(redactor.text(creator), 100)}`;
  const tool = `codeinstances ${VERSION} on ${runtime.name}, from a HAR${savedBy}`;
  const noProgram = { command: [], directory: "", env: {}, terminals: [] };
  log.append({ kind: "start", time: 0, tool, requires, startedAt, ...noProgram, ...stored, caveats });
  for (const event of events) log.append(event);
  const id = log.seal();
  if (id === undefined) throw new CodeInstancesError("file", log.loss?.cause ?? `can't write ${output}`);
  return { id, calls, caveats, replaced: redactor.replaced };
}

function readHarFile({ files, codecs }: Runtime, path: string, onWarning: (message: string) => void): HarTraffic {
  const source = files.open(path);
  try {
    return readHar(source, codecs, path, onWarning);
  } finally {
    source.close();
  }
}
