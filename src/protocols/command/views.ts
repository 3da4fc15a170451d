import { Blanker } from "../../match/blanker.ts";
import { describeCallOutcome } from "../../match/difference/answer-changes.ts";
import { concatBytes } from "../../model/bytes.ts";
import type { Json } from "../../model/request-view.ts";
import type { ByteCall } from "../../model/run.ts";
import type { CallViews, ViewSettings } from "../protocol.ts";
import { description, nameOfCommand } from "./description.ts";
import { programOf } from "./head.ts";
import { CommandReader } from "./reading.ts";
import { framesOf } from "./steps.ts";

const LONGEST_TEXT_BYTES = 8 * 1024 * 1024;

export function commandViews({ ignore = [], codecs }: ViewSettings): CallViews<ByteCall> {
  const blanker = new Blanker(ignore);
  const readerFor = ({ request }: ByteCall): CommandReader => new CommandReader([request], blanker);

  function streamOf(call: ByteCall, stream: "stdin" | "stdout" | "stderr"): Iterable<readonly [string, Json]> {
    const pieces: Uint8Array[] = [];
    let size = 0;
    const hasher = codecs.sha256();
    for (const { kind, bytes } of framesOf(call, stream === "stdin" ? "request" : "response")) {
      if (kind !== stream) continue;
      hasher.update(bytes);
      size += bytes.length;
      if (size <= LONGEST_TEXT_BYTES) pieces.push(bytes);
    }
    const text = size <= LONGEST_TEXT_BYTES ? readerFor(call).stream(stream, concatBytes(pieces)) : undefined;
    return text ?? [[stream, `(${size} bytes, sha256:${hasher.digest()})`]];
  }

  return {
    request: (call) => ({
      method: nameOfCommand(call.request).method,
      location: blanker.text(programOf(call.request)),
      query: [],
      conditions: [],
      content: { kind: "json", value: new Map([...readerFor(call).head(call.request), ...streamOf(call, "stdin")]) },
    }),
    answer: (call) => ({
      outcome: describeCallOutcome(call, description.result(call)?.status),
      headers: [],
      content: { kind: "json", value: new Map([...streamOf(call, "stdout"), ...streamOf(call, "stderr")]) },
      sent: [],
      received: [],
    }),
  };
}
