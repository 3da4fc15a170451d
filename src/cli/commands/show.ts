import { withRun } from "../../format/with-run.ts";
import { bodyBytes } from "../../inspect/body.ts";
import { callJson, runJson } from "../../inspect/run-json.ts";
import { callLines } from "../../inspect/show/call-lines.ts";
import { transcriptLines } from "../../inspect/show/transcript-lines.ts";
import { transcribe } from "../../inspect/transcript/transcript.ts";
import { stepJson, transcriptJson } from "../../inspect/transcript/transcript-json.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { type Call, originsOf, type Run } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import { badValue } from "../arguments.ts";
import type { Command, Context } from "../command.ts";
import { usageError } from "../parse.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "show",
  usage: "FILE [options]",
  summary: "Read a run as a transcript, with what is odd in it",
  examples: ["show runs/task-1841.instance", "show runs/task-1841.instance --call 7 --body request | jq .messages"],
  files: [1, 1],
  flags: [
    { name: "call", value: "N", help: "Show all of this call" },
    { name: "body", value: "SIDE", help: "With --call, write the request or response body, decoded" },
    JSON_FLAG,
  ],

  async run(args, context) {
    const { runtime, print } = context;
    const [number, side] = [args.text("call"), args.choice("body", ["request", "response"])];
    if (side && number === undefined) throw usageError(command, "--body needs --call N");
    await withRun(runtime, args.file, async (run) => {
      const call = number === undefined ? undefined : callNumbered(run, number);
      if (call && side) await print.bytes(bodyBytes(call, side, runtime.codecs));
      else if (args.has("json")) await printJson(run, call, context);
      else if (call) await print.result(await callLines(run, call, runtime.codecs));
      else await print.result(transcriptLines(run, await transcribe(run, runtime.codecs)));
    });
    return 0;
  },
};

function callNumbered({ calls }: Run, text: string): Call {
  if (!/^#?\d+$/.test(text)) throw badValue("call", "a call's number", text);
  const call = calls[Number(text.replace("#", "")) - 1];
  if (!call)
    throw new CodeInstancesError("usage", `there is no call ${text}: the run has ${counted(calls.length, "call")}`);
  return call;
}

async function printJson(run: Run, only: Call | undefined, { runtime: { codecs }, print }: Context): Promise<void> {
  const [transcript, origins] = [await transcribe(run, codecs), originsOf(run)];
  const jsonOf = (call: Call): unknown => ({
    ...callJson(call, origins.get(call.seq), codecs),
    ...stepJson(transcript.steps[call.seq - 1] ?? call, transcript),
  });
  function* all(): Generator<unknown> {
    for (const call of run.calls) yield jsonOf(call);
  }
  await (only
    ? print.json(jsonOf(only))
    : print.jsonWithList({ ...runJson(run), ...transcriptJson(transcript) }, "calls", all()));
}
