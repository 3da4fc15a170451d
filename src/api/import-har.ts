import type { HarTraffic } from "../format/har/read-har.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { VERSION } from "../model/version.ts";
import { shortened } from "../model/wording.ts";
import { createFileLog } from "../modes/file-log.ts";
import { findSecrets } from "../modes/run-secrets.ts";
import { runtime } from "../runtime/runtime.ts";
import { closingSummary } from "../session/closing-summary.ts";
import { refuseToOverwrite } from "./new-file.ts";
import { type Given, required, resolveArgument, resolveOptions } from "./options/option.ts";
import { optionTable } from "./options/shared.ts";
import { PATH, type Path } from "./options/types.ts";

export const IMPORT_OPTIONS = optionTable(
  {
    /** Where to write the instance. It must not exist. */
    output: required(PATH, { "-o, --output <FILE>": "Where to write the instance, which must not exist" }),
  },
  "keepSecrets",
  "redact",
  "onWarning",
);

export interface ImportOptions extends Given<typeof IMPORT_OPTIONS> {}

export interface ImportedRun {
  readonly id: string;
  readonly calls: number;
  /** How many secrets were replaced. */
  readonly replaced: number;
  /** What couldn't be brought over. The instance keeps these too. */
  readonly caveats: readonly string[];
}

/** Makes an instance of a HAR file's traffic, redacted as a recording in this environment would be. */
export async function importHar(file: Path, options: ImportOptions): Promise<ImportedRun> {
  const settings = resolveOptions(IMPORT_OPTIONS, options);
  const { output, onWarning } = settings;
  const path = resolveArgument("the HAR file", PATH, file);
  refuseToOverwrite("import", output);
  const { redactor, stored } = findSecrets(runtime, runtime.processes.environment(), settings);
  const { creator, requires, startedAt, calls, events, caveats } = await readHarFile(path, onWarning);
  const log = await createFileLog(runtime, { path: output, redactor, onWarning, onLoss: () => {} });
  const savedBy = creator && ` saved by ${shortened(redactor.text(creator), 100)}`;
  const tool = `codeinstances ${VERSION} on ${runtime.name}, from a HAR${savedBy}`;
  const noProgram = { command: [], directory: "", env: {}, terminals: [] };
  log.append({ kind: "start", time: 0, tool, requires, startedAt, ...noProgram, ...stored, caveats });
  for (const event of events) log.append(event);
  const id = log.seal(await closingSummary(log, runtime.codecs));
  if (id === undefined) throw new CodeInstancesError("file", log.loss?.cause ?? `can't write ${output}`);
  return { id, calls, caveats, replaced: redactor.replaced };
}

async function readHarFile(path: string, onWarning: (message: string) => void): Promise<HarTraffic> {
  const { readHar } = await import("../format/har/read-har.ts");
  const source = runtime.files.open(path);
  try {
    return readHar(source, runtime.codecs, path, onWarning);
  } finally {
    source.close();
  }
}
