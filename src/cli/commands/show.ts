import { withRun } from "../../format/with-run.ts";
import { callJson, runJson, startedAt } from "../../inspect/run-json.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Origin } from "../../model/events.ts";
import { bodyPieces, type Call, durationOf, originsOf, type Run, sizeOf } from "../../model/run.ts";
import { counted, describeEnding, shortened } from "../../model/wording.ts";
import type { Command } from "../command.ts";
import { formatCommand, formatDuration, formatSize, table } from "../layout.ts";
import { JSON_FLAG } from "../shared-flags.ts";
import { describeUnrecorded } from "../unrecorded.ts";

export const command: Command = {
  name: "show",
  usage: "FILE [options]",
  summary: "Show a run and its calls",
  examples: ["show runs/task-1841.instance", "show runs/task-1841.instance --json"],
  files: [1, 1],
  flags: [JSON_FLAG],

  run: (args, { runtime, print }) =>
    withRun(runtime, args.file, async (run) => {
      if (args.has("json")) await print.jsonWithList(runJson(run), "calls", callsJson(run, runtime.codecs));
      else await print.result([...table(facts(run)), "", ...callLines(run)]);
      return 0;
    }),
};

function* callsJson(run: Run, codecs: Codecs): Generator<unknown> {
  const origins = originsOf(run);
  for (const call of run.calls) yield callJson(call, origins.get(call.seq), codecs);
}

function facts(run: Run): string[][] {
  const { start, exit } = run;
  const ending =
    exit && `${exit.timedOut ? "timed out, " : ""}${describeEnding(exit)} after ${formatDuration(exit.time)}`;
  return [
    ["id", run.id ?? "none: the run is unfinished, since its recorder stopped before the end"],
    ...(start.fork
      ? [
          [
            "fork of",
            `${start.fork.parent ?? "an unfinished run"} at ${start.fork.at === "divergence" ? "its first miss" : `call ${start.fork.at}`}`,
          ],
        ]
      : []),
    ["command", formatCommand(start.command)],
    ...Object.entries(start.env).map(([name, value]) => ["env", value === null ? `${name} unset` : `${name}=${value}`]),
    ["started", `${startedAt(run)} in ${start.directory}`],
    ["ended", ending ?? "unknown"],
  ];
}

function callLines(run: Run): string[] {
  const rows = run.calls.map((call) => [
    String(call.seq),
    formatDuration(call.request.time),
    String(call.response?.status ?? "-"),
    formatDuration(durationOf(call)),
    formatSize(sizeOf(bodyPieces(call, "request"))),
    formatSize(sizeOf(bodyPieces(call, "response"))),
  ]);
  const columns = table([["#", "at", "status", "took", "sent", "received"], ...rows], [0, 1, 2, 3, 4, 5]);
  // Added after aligning, so that one long URL doesn't pad every line.
  const origins = originsOf(run);
  const lines = columns.map((line, seq) => `${line}  ${requestLine(run.calls[seq - 1], origins.get(seq))}`);
  const unrecorded = run.events.flatMap((event) => (event.kind === "unrecorded" ? [describeUnrecorded(event)] : []));
  return [...(rows.length > 0 ? lines : ["no calls"]), ...unrecorded];
}

function requestLine(call: Call | undefined, origin: Origin | undefined): string {
  if (!call) return "request";
  const { request, failure, finished } = call;
  const trouble =
    failure?.side === "request" ? "the program gave up" : failure && `${failure.reason}: ${failure.message}`;
  const messages = call.events.filter((event) => event.kind === "message").length;
  const remark = [
    origin && (origin.from ? `from call ${origin.from}` : origin.source),
    messages > 0 && counted(messages, "WebSocket message"),
    finished ? trouble : "unfinished",
  ]
    .filter(Boolean)
    .join("; ");
  return `${request.method} ${shortened(request.url, 200)}${remark ? `  (${remark})` : ""}`;
}
