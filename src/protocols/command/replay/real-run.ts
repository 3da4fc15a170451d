import { concatBytes, equalBytes, NO_BYTES } from "../../../model/bytes.ts";
import type { Change } from "../../../model/change.ts";
import { relay } from "../../../model/channels.ts";
import type { CommandEnding } from "../../../model/commands.ts";
import type { Channel, Exchange, Part } from "../../../model/exchange.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { Frame } from "../../../wire/command-frames.ts";
import type { Script } from "../../answering.ts";
import { nameOfCommand, statusOf } from "../description.ts";
import type { CommandReader } from "../reading.ts";
import type { SecretLines, StreamFilter } from "../secret-lines.ts";
import { endingIn, endingOf, framesIn, framesOf, partsOf } from "../steps.ts";
import { STRETCH_BYTES } from "./live-input.ts";
import { RecordedInput } from "./recorded-input.ts";
import { changeIn, type Playing } from "./script.ts";

const STREAMS = ["stdin", "stdout", "stderr"] as const;
/** The most that is held of a stream from where it first differs. */
const HELD_BYTES = 16 * STRETCH_BYTES;

/** For `--run-tool`: the program gets what the real command does now, and that is compared with the recording. */
export function realRunScript(
  { call, live, breakOff }: Playing,
  exchange: Exchange,
  reader: CommandReader,
  filters: SecretLines,
): Script {
  async function runInstead(): Promise<DivergenceFacts | undefined> {
    const compared = new RecordedInput(call).isComplete ? STREAMS : STREAMS.slice(1);
    const streams = compared.map((stream) => new StreamComparison(call, stream, filters[stream]));
    let ending: CommandEnding | undefined;
    const observe = (parts: readonly Part[]): void => {
      for (const frame of parts.flatMap(framesIn)) {
        ending ??= endingIn(frame);
        for (const stream of streams) stream.add(frame);
      }
    };
    await live.catchUp();
    const first: Part[] = partsOf({ kind: "stdin", bytes: live.bytes });
    if (live.hasEnded) first.push({ kind: "end" });
    observe(first);
    let hasLeft = false;
    const program: Channel = {
      async read() {
        const part = await live.source.next();
        if (part || hasLeft) return part ? [part] : [];
        hasLeft = true;
        return [{ kind: "failure", reason: "closed", message: "the command's caller is done with it" }];
      },
      write: (parts) => exchange.program.write(parts),
    };
    await relay(program, exchange.forward(first), (_, parts) => observe(parts));
    const [before = "", after = ""] = [endingOf(call), ending].map((one) => (one ? statusOf(one) : "killed"));
    const changes = [...changeIn("ending", before, after), ...streams.flatMap((stream) => stream.changes(reader))];
    if (changes.length === 0) return undefined;
    return { kind: "changed-answer", call: { seq: call.seq, ...nameOfCommand(call.request) }, changes };
  }
  return { matchedWhole: true, partsFor: () => [], breakOff, runInstead };
}

/** Compares a stream of any length with its recording, and lets go of long stretches that are the same. */
class StreamComparison {
  readonly #stream: string;
  readonly #frames: Iterator<Frame>;
  readonly #filter: StreamFilter | undefined;
  #recorded: Uint8Array = NO_BYTES;
  #live: Uint8Array[] = [];
  #size = 0;
  #hasDiffered = false;

  constructor(call: ByteCall, stream: string, filter: StreamFilter | undefined) {
    this.#filter = filter;
    this.#stream = stream;
    this.#frames = framesOf(call, stream === "stdin" ? "request" : "response");
  }

  add(frame: Frame): void {
    if (frame.kind !== this.#stream || this.#size > HELD_BYTES) return;
    const bytes = this.#filter?.(frame.bytes) ?? frame.bytes;
    this.#live.push(bytes);
    this.#size += bytes.length;
    if (this.#hasDiffered || this.#size < STRETCH_BYTES) return;
    this.#readRecorded(this.#size);
    this.#hasDiffered = !equalBytes(this.#recorded.subarray(0, this.#size), concatBytes(this.#live));
    if (!this.#hasDiffered) [this.#recorded, this.#live, this.#size] = [this.#recorded.subarray(this.#size), [], 0];
  }

  changes(reader: CommandReader): Change[] {
    this.#readRecorded(HELD_BYTES);
    const changes = reader.streamChanges(this.#stream, this.#recorded, concatBytes(this.#live));
    const isCut = Math.max(this.#size, this.#recorded.length) >= HELD_BYTES;
    return changes.length === 0 && isCut ? changeIn(this.#stream, "as recorded", "too long to compare") : changes;
  }

  #readRecorded(size: number): void {
    const pieces = [this.#recorded];
    for (let read = this.#recorded.length; read < size; ) {
      const next = this.#frames.next();
      if (next.done) break;
      if (next.value.kind !== this.#stream) continue;
      pieces.push(next.value.bytes);
      read += next.value.bytes.length;
    }
    this.#recorded = concatBytes(pieces);
  }
}
