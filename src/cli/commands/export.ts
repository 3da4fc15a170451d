import { exportHar } from "../../format/har/export-har.ts";
import { withRun } from "../../format/with-run.ts";
import { encodeUtf8, randomHex } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { AppendFile } from "../../model/files.ts";
import { printableJson } from "../../model/printable.ts";
import type { Run } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "export",
  usage: "FILE --format har|otlp [-o OUT]",
  summary: "Write a run as HAR, or as OpenTelemetry spans",
  examples: ["export run.instance --format har -o run.har", "export run.instance --format otlp -o spans.json"],
  files: [1, 1],
  flags: [
    { name: "format", value: "FORMAT", help: "har or otlp (default: har, if OUT ends in .har)" },
    { name: "output", short: "o", value: "FILE", help: "Where to write, which must not exist (default: stdout)" },
  ],

  async run(args, { runtime, terminal, print }) {
    const output = args.text("output") === "-" ? undefined : args.text("output");
    const format = args.choice("format", ["har", "otlp"]) ?? (/\.har$/i.test(output ?? "") ? "har" : undefined);
    if (!format) throw usageError(command, "export needs --format har or --format otlp");
    if (output === "") throw usageError(command, "-o needs a file name");
    if (output && runtime.files.kindOf(output))
      throw new CodeInstancesError("file", `${output} already exists, and export never overwrites`);
    await withRun(runtime, args.file, async (run) => {
      if (run.id === undefined) print.warning(`${args.file} is unfinished`);
      if (run.start.keptSecrets) print.warning(`${args.file} keeps its credentials, and so does the export`);
      const document =
        format === "har"
          ? exportHar(run, runtime.codecs, (message) => print.warning(message))
          : await spansOf(run, runtime.codecs);
      if (output) {
        writeAll(runtime.files.create(output), jsonFile(document));
        await print.result([`${output}: exported ${counted(run.calls.length, "call")}`]);
      } else for (const piece of jsonFile(document)) if (!(await terminal.stdout.write(piece))) break;
    });
    return 0;
  },
};

async function spansOf(run: Run, codecs: Codecs): Promise<unknown> {
  const [{ transcribe }, { exportOtlp }] = await Promise.all([
    import("../../inspect/transcript/transcript.ts"),
    import("../../inspect/otlp/otlp.ts"),
  ]);
  return exportOtlp(run, await transcribe(run, codecs));
}

function writeAll(file: AppendFile, pieces: Iterable<string>): void {
  try {
    for (const piece of pieces) file.append(encodeUtf8(piece));
  } catch (error) {
    file.discard();
    throw error;
  }
  file.close();
}

/** A generator in the document is written as a list, an item at a time. All on one line, as OTLP's file readers want. */
function* jsonFile(document: unknown): Generator<string> {
  const marker = randomHex(16);
  const lists: Iterable<unknown>[] = [];
  const outline = JSON.stringify(document, (_, value: unknown) => {
    if (typeof value !== "object" || value === null || Array.isArray(value) || !(Symbol.iterator in value))
      return value;
    lists.push(value as Iterable<unknown>);
    return [marker];
  });
  for (const around of `${printableJson(JSON.parse(outline), 0)}\n`.split(`"${marker}"`)) {
    yield around;
    let separator = "";
    for (const item of lists.shift() ?? []) {
      yield separator + printableJson(item, 0);
      separator = ",";
    }
  }
}
