import type { Codecs } from "../../model/codecs.ts";
import type { Side, StdioStream } from "../../model/events.ts";
import type { Line } from "../../model/printable.ts";
import { bytesIn, type Call, originsOf, type Run, stdioPieces } from "../../model/run.ts";
import { bodyBytes } from "../body.ts";
import { describeCallFiles, filesByCall } from "../files/call-files.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { callJson, ordinaryErrorJson, runJson } from "../run-json.ts";
import { transcribe } from "../transcript/transcript.ts";
import { stepJson, transcriptJson } from "../transcript/transcript-json.ts";
import { callLines } from "./call-lines.ts";
import { ALL, labelled } from "./message-lines.ts";
import { outlineLines } from "./outline-lines.ts";
import { transcriptLines } from "./transcript-lines.ts";

/** The forms in which a run, or one call of it, is shown. Each is made as it is read, to keep memory low. */
export interface ShownRun {
  lines(): Promise<Iterable<Line>>;
  /** The whole run in brief: how it ended, and then a few short lines for each call. */
  outline(): Promise<Iterable<Line>>;
  /** The members of a JSON object. A whole run's has `calls` as its last. */
  json(): Promise<{ readonly members: Record<string, unknown>; readonly calls?: Iterable<unknown> }>;
  /** A body of the one call, decoded. A whole run has none. */
  body(side: Side): Iterable<Uint8Array>;
  stdio(stream: StdioStream): Iterable<Uint8Array>;
}

export function shownRun(recorded: Run, chosen: Call | undefined, codecs: Codecs): ShownRun {
  const run = withOrdinaryEndings(recorded, codecs);
  const only = chosen && run.calls[chosen.seq - 1];
  return {
    async lines() {
      if (!only) return transcriptLines(run, await transcribe(run, codecs));
      const files = filesByCall(run).get(only.seq);
      return [
        ...(await callLines(run, only, codecs)),
        ...(files ? labelled("files", describeCallFiles(files), ALL) : []),
      ];
    },
    outline: async () => outlineLines(run, await transcribe(run, codecs)),
    stdio: (stream) => bytesIn(stdioPieces(run, stream)),
    body: (side) => (only ? bodyBytes(only, side, codecs) : []),
    async json() {
      const [transcript, origins, files] = [await transcribe(run, codecs), originsOf(run), filesByCall(run)];
      const jsonOf = (call: Call): Record<string, unknown> => ({
        ...callJson(call, origins.get(call.seq), codecs),
        ...ordinaryErrorJson(call, recorded.calls[call.seq - 1] ?? call),
        ...stepJson(transcript.steps[call.seq - 1] ?? { seq: call.seq, turns: [] }, transcript),
        ...(files.has(call.seq) && { files: files.get(call.seq) }),
      });
      function* all(): Generator<unknown> {
        for (const call of run.calls) yield jsonOf(call);
      }
      return only
        ? { members: jsonOf(only) }
        : { members: { ...runJson(run), ...transcriptJson(transcript) }, calls: all() };
    },
  };
}
