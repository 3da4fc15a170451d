import { jsonPieces } from "../format/conversion/json-pieces.ts";
import { OptionError } from "../model/errors.ts";
import { hasExtension } from "../model/paths.ts";
import type { Run } from "../model/run.ts";
import { runtime } from "../runtime/runtime.ts";
import { withRun } from "../store/open-run.ts";
import { refuseToOverwrite, writeWhole } from "./new-file.ts";
import { type Given, optional, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, oneOf, PATH, type Path } from "./options/types.ts";
import { warnOfCredentials } from "./warn-of-credentials.ts";

export const EXPORT_OPTIONS = optionTable(
  {
    /** HAR, or OpenTelemetry spans. Needed unless `output` ends in `.har`. */
    format: optional(oneOf(["har", "otlp"]), {
      "--format <FORMAT>": "har or otlp (default: har, if OUT ends in .har)",
    }),
    /** Where to write. It must not exist. Without it, the result holds the text. */
    output: optional(PATH, { "-o, --output <FILE>": "Where to write, which must not exist (default: stdout)" }),
  },
  ...READING,
  "onWarning",
);

export interface ExportOptions extends Given<typeof EXPORT_OPTIONS> {}

export interface ExportedRun {
  /** Without those that the format can't hold. */
  readonly calls: number;
  /** One line of JSON. Undefined if it went to `output`. */
  readonly text: string | undefined;
}

/** Writes a run as HAR, or as OpenTelemetry spans. */
export async function exportRun(file: Path, options: ExportOptions): Promise<ExportedRun> {
  let text: string | undefined;
  const calls = await exportInPieces(file, options, async (pieces) => {
    text = [...pieces].join("");
  });
  return { calls, text };
}

/**
 * @internal For a caller that takes a long run piece by piece. Without an `output`, `take` is given the text while the
 * file is open. Resolves to the number of calls.
 */
export async function exportInPieces(
  file: Path,
  options: ExportOptions,
  take: (pieces: Iterable<string>) => Promise<void>,
): Promise<number> {
  const { output, format = formatOf(output), onWarning, ...watch } = resolveOptions(EXPORT_OPTIONS, options);
  const path = instancePath(file);
  if (output) refuseToOverwrite("export", output);
  async function write(run: Run): Promise<number> {
    if (run.id === undefined) onWarning(`${path} is unfinished`);
    warnOfCredentials(run, path, "export", onWarning);
    if (run.events.some(({ kind }) => kind === "tree"))
      onWarning(
        `the workspace and the changed files of ${path} are left out, since ${format.toUpperCase()} can't hold them`,
      );
    const { document, calls } = format === "har" ? await harOf(run, onWarning) : await spansOf(run);
    const pieces = jsonPieces(document);
    if (output) await writeWhole(output, pieces);
    else await take(pieces);
    return calls;
  }
  return withRun(runtime, path, write, watch);
}

function formatOf(output = ""): "har" {
  if (hasExtension(output, ".har")) return "har";
  throw new OptionError(
    "format",
    "is needed",
    ({ name }) => `export needs ${name("format")} har or ${name("format")} otlp`,
  );
}

interface Converted {
  readonly document: unknown;
  readonly calls: number;
}

async function harOf(run: Run, onWarning: (message: string) => void): Promise<Converted> {
  const { exportHar, fitsInHar } = await import("../format/har/export-har.ts");
  return { document: exportHar(run, runtime.codecs, onWarning), calls: run.calls.filter(fitsInHar).length };
}

async function spansOf(run: Run): Promise<Converted> {
  const [{ transcribe }, { exportOtlp }] = await Promise.all([
    import("../inspect/transcript/transcript.ts"),
    import("../inspect/otlp/otlp.ts"),
  ]);
  return {
    document: await exportOtlp(run, await transcribe(run, runtime.codecs), runtime.codecs),
    calls: run.calls.length,
  };
}
