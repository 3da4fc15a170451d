import { answerChanges, messageChanges } from "../../../match/difference/answer-changes.ts";
import { assembleCall } from "../../../model/assemble-call.ts";
import { relay } from "../../../model/channels.ts";
import type { CallEvent } from "../../../model/events.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import { type ByteCall, isHttp, type StoredBytes } from "../../../model/run.ts";
import type { Script } from "../../answering.ts";
import { description } from "../description.ts";
import type { McpExchange } from "../mcp-call.ts";
import type { McpReader } from "../reader.ts";
import { answerView } from "../views.ts";

/** For `--run-tool`: the program gets what the real server says now, and that is compared with the recording. */
export function realRunScript(call: ByteCall, exchange: McpExchange, reader: McpReader): Script {
  async function runInstead(): Promise<DivergenceFacts | undefined> {
    const { request, arrived, program, forward } = exchange;
    const at = { call: call.seq, time: 0 };
    const events: CallEvent<StoredBytes>[] = [{ ...request, ...at, kind: "open" }];
    const observe: NonNullable<Parameters<typeof relay>[2]> = (side, parts) => {
      for (const part of parts) {
        if (part.kind === "end" || part.kind === "failure") events.push({ ...part, ...at, side });
        if (part.kind !== "data") continue;
        events.push({ ...at, side, kind: "data", bytes: { size: part.bytes.length, read: () => part.bytes } });
      }
    };
    observe("request", arrived);
    await relay(program, forward(arrived), observe);
    const today = assembleCall(events);
    if (isHttp(today)) return undefined;
    const views = [answerView(call, reader), answerView(today, reader)] as const;
    const changes = [...answerChanges(...views), ...messageChanges(...views)];
    if (changes.length === 0) return undefined;
    return { kind: "changed-answer", call: { seq: call.seq, ...description.name(call) }, changes };
  }
  // The program has its answer by the time that a difference shows.
  return { matchedWhole: true, partsFor: () => [], breakOff: () => [], runInstead };
}
