import type { ByteCallHead } from "../../../model/call-head.ts";
import type { RequestName } from "../../../model/report.ts";
import { type ByteCall, bodyPieces, bytesIn } from "../../../model/run.ts";
import { messagesIn, SERVER } from "../../../wire/postgres/messages.ts";
import type { CallFinder, FinderSettings, Match } from "../../answering.ts";
import { ProgramInput } from "../../program-input.ts";
import { databaseUrl } from "../head.ts";
import { refusalOf } from "../refusal.ts";

export function startUpName(head: ByteCallHead): RequestName {
  return { method: "CONNECT", url: databaseUrl(head) };
}

/** One that failed is an ordinary call, since the program has acted on that failure. */
export function isRoutineStartUp(call: ByteCall): boolean {
  return [...messagesIn(bytesIn(bodyPieces(call, "response")))].some(({ type }) => type === SERVER.ready);
}

/** `calls` are the recorded start-ups. */
export function startUpFinder(calls: readonly ByteCall[], { used }: FinderSettings): CallFinder<ByteCallHead> {
  const keyOf = ({ endpoint, headers }: ByteCallHead): string => JSON.stringify([endpoint, headers]);
  return {
    idleRules: () => [],
    async identify({ request, program }, then) {
      const same = calls.filter((call) => keyOf(call.request) === keyOf(request));
      const call = same.find((one) => !used.has(one));
      const miss: Match = same.length > 0 ? { kind: "used-up", answers: same.length } : { kind: "unknown" };
      return then({
        match: call ? { kind: "found", call } : miss,
        input: new ProgramInput(program, []),
        name: () => startUpName(request),
        nearest: () => undefined,
        looseMatch: () => undefined,
        script: () => ({
          matchedWhole: true,
          partsFor: (event) => {
            if (event.kind === "data") return [{ kind: "data", bytes: event.bytes.read() }];
            return event.kind === "end" || event.kind === "failure" ? [event] : [];
          },
          breakOff: (why) => refusalOf(why, "FATAL"),
        }),
      });
    },
  };
}
