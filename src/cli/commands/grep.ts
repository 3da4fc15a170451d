import { withRun } from "../../format/with-run.ts";
import { grepRun, type Hit } from "../../inspect/grep/grep.ts";
import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import type { Line } from "../../model/printable.ts";
import type { Run } from "../../model/run.ts";
import type { Arguments } from "../arguments.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "grep",
  usage: "PATTERN [FILE|FOLDER...] [options]",
  summary: "Search prompts, replies, tool traffic and output",
  examples: ["grep -i 'acme (corp|inc)' runs", "grep -l -F jo+1@example.com runs"],
  files: [0, Number.POSITIVE_INFINITY],
  flags: [
    { name: "ignore-case", short: "i", help: "Match upper and lower case alike" },
    { name: "fixed-strings", short: "F", help: "The pattern is plain text" },
    { name: "files-with-matches", short: "l", help: "Print only the names of the files" },
    { name: "max-count", short: "m", value: "N", help: "At most N lines from each run" },
    { name: "quiet", short: "q", help: "Print nothing, and stop at the first match" },
    JSON_FLAG,
  ],

  async run(args, context) {
    const { runtime, print } = context;
    const [source, ...places] = args.files;
    if (source === undefined) throw usageError(command, "grep needs a pattern");
    const pattern = patternOf(source, args);
    const [quiet, namesOnly] = [args.has("quiet"), args.has("files-with-matches")];
    const most = quiet || namesOnly ? 1 : args.count("max-count");
    const search = async (run: Run): Promise<Hit[]> => first(await grepRun(run, pattern, runtime.codecs), most);

    const batch = new Batch(places, context);
    const matches: unknown[] = [];
    let found = false;
    for await (const { file, hits } of batch.each(async (file) => ({
      file,
      hits: await withRun(runtime, file, search),
    }))) {
      if (hits.length === 0) continue;
      found = true;
      if (quiet) return 0;
      if (args.has("json")) for (const hit of hits) matches.push(hitJson(file, hit));
      else if (!(await print.result(namesOnly ? [file] : hits.map((hit) => hitLine(file, hit))))) break;
    }
    if (args.has("json") && !quiet) await print.json({ matches, errors: batch.errors });
    return batch.exitCode || (found ? 0 : 1);
  },
};

function patternOf(text: string, args: Arguments): RegExp {
  const source = args.has("fixed-strings") ? text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&") : text;
  try {
    return new RegExp(source, args.has("ignore-case") ? "i" : "");
  } catch (error) {
    const cause = messageOf(error).replace(/^.*: /s, "");
    throw new CodeInstancesError("usage", `"${text}" isn't a regular expression (${cause}); for plain text, give -F`);
  }
}

function first(hits: Iterable<Hit>, most: number | undefined): Hit[] {
  const taken: Hit[] = [];
  for (const hit of hits) if (taken.push(hit) === most) break;
  return taken;
}

function hitLine(file: string, { call, place, before, match, after }: Hit): Line {
  const where = `${file}: ${call === undefined ? "" : `call ${call}, `}${place}: `;
  return [{ text: where, style: "faint" }, before, { text: match, style: "strong" }, after];
}

function hitJson(file: string, { call, place, before, match, after }: Hit): unknown {
  return { file, call: call ?? null, place, match, context: before + match + after };
}
