import { GREP_OPTIONS, type GrepMatch, grep } from "../../api/grep.ts";
import type { FileError } from "../../model/errors.ts";
import type { Line } from "../../model/printable.ts";
import { errorsJson, exitCodeAfter, watchingBatch } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "grep",
  usage: "PATTERN [FILE|FOLDER|ADDRESS...] [options]",
  summary: "Search prompts, replies, tool traffic and output",
  examples: ["grep -i 'acme (corp|inc)' runs", "grep -l -F jo+1@example.com runs"],
  files: "[PATTERN] [...PATH]",
  flags: flagsOf(GREP_OPTIONS, {
    "-l, --files-with-matches": "Print only the names of the files",
    "-q, --quiet": "Print nothing, and stop at the first match",
    ...JSON_FLAG,
  }),

  async run(args, { print }) {
    const [pattern, ...paths] = args.files;
    if (pattern === undefined) throw usageError(command, "grep needs a pattern");
    const [quiet, namesOnly] = [args.has("quiet"), args.has("files-with-matches")];
    const { onError, onProgress } = watchingBatch(print);
    const errors: FileError[] = [];
    const options = args.options(GREP_OPTIONS, {
      ...((quiet || namesOnly) && { maxCount: 1 }),
      onProgress,
      onError(failure): void {
        errors.push(failure);
        onError?.(failure);
      },
    });
    const all: unknown[] = [];
    let found = false;
    for await (const { file, matches } of grep(pattern, paths.length > 0 ? paths : undefined, options)) {
      found = true;
      if (quiet) return 0;
      if (args.has("json")) for (const match of matches) all.push(matchJson(file, match));
      else if (!(await print.result(namesOnly ? [file] : matches.map((match) => matchLine(file, match))))) break;
    }
    if (args.has("json") && !quiet) await print.json({ matches: all, errors: errorsJson(errors) });
    return exitCodeAfter(errors) || (found ? 0 : 1);
  },
};

function matchLine(file: string, { call, place, before, match, after }: GrepMatch): Line {
  const where = `${file}: ${call === undefined ? "" : `call ${call}, `}${place}: `;
  return [{ text: where, style: "faint" }, before, { text: match, style: "strong" }, after];
}

function matchJson(file: string, { call, place, before, match, after }: GrepMatch): unknown {
  return { file, call: call ?? null, place, match, context: before + match + after };
}
