import { contentChanges } from "../../../match/difference/content-changes.ts";
import { decodeUtf8 } from "../../../model/bytes.ts";
import { firstChanges } from "../../../model/change.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import type { ByteCall } from "../../../model/run.ts";
import { shortened } from "../../../model/wording.ts";
import type { InTime, OnLooseMessage, Script } from "../../answering.ts";
import type { ProgramInput } from "../../program-input.ts";
import { description } from "../description.ts";
import { repliesIn } from "../mcp-call.ts";
import type { McpReader } from "../reader.ts";
import { refusal } from "./own-answers.ts";

interface Question {
  readonly call: ByteCall;
  readonly input: ProgramInput;
  readonly reader: McpReader;
  readonly onLooseMessage: OnLooseMessage | undefined;
}

const LONGEST_EXCERPT = 200;

/** Holds the program to the answer that it gave to a request of the server's. */
export function questionScript({ call, input, reader, onLooseMessage }: Question): Script {
  const answers = repliesIn(call);

  async function compare(recorded: Uint8Array, number: number, inTime: InTime): Promise<DivergenceFacts | undefined> {
    const part = (await inTime(input.ready())) ? await input.next() : undefined;
    const actual = part?.kind === "data" ? part.bytes : undefined;
    const changes = actual && firstChanges(contentChanges(reader.content(recorded), reader.content(actual, recorded)));
    // A program that is about to leave may or may not get round to a ping.
    if (changes ? changes.length === 0 : description.isRoutine?.(call)) return undefined;
    if (changes && onLooseMessage) return void onLooseMessage(undefined, changes);
    const excerpt = (bytes: Uint8Array): string => shortened(decodeUtf8(reader.plain(bytes)).trim(), LONGEST_EXCERPT);
    return {
      kind: "changed-message",
      call: { seq: call.seq, ...description.name(call) },
      number,
      subject: "the program's answer",
      recorded: excerpt(recorded),
      actual: actual ? excerpt(actual) : null,
      changes,
    };
  }

  return {
    matchedWhole: true,
    check(event, inTime): Promise<DivergenceFacts | undefined> | undefined {
      const at = answers.findIndex(({ lastEvent }) => lastEvent === event);
      const answer = answers[at];
      return answer && compare(answer.read(), at + 1, inTime);
    },
    partsFor: (event) => (event.kind === "end" || event.kind === "failure" ? [event] : []),
    breakOff: (why) => refusal(call.request, why),
  };
}
