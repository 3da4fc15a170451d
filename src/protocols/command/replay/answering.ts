import type { ByteCallHead } from "../../../model/call-head.ts";
import { REFUSED_STATUS } from "../../../model/commands.ts";
import type { Part } from "../../../model/exchange.ts";
import { fileNameOf } from "../../../model/paths.ts";
import type { ByteCall } from "../../../model/run.ts";
import { callNumbers } from "../../../model/wording.ts";
import { textFrame } from "../../../wire/command-frames.ts";
import type { Answering, CallFinder } from "../../answering.ts";
import { wordsOf } from "../head.ts";
import { endingParts, partsOf } from "../steps.ts";

export function refusal(why: string): Part[] {
  return failure(`codeinstances: ${why}`, REFUSED_STATUS);
}

function failure(message: string, code: number): Part[] {
  return [...partsOf(textFrame("stderr", `${message}\n`)), ...endingParts({ code, signal: null })];
}

export const answering: Answering<ByteCallHead, ByteCall> = {
  async finder(calls, settings) {
    const load = async (): Promise<CallFinder<ByteCallHead>> =>
      new (await import("./finder.ts")).CommandFinder(calls, settings, refusal);
    // Most runs keep no commands, and shouldn't pay for loading the finder.
    if (calls.length > 0) return load();
    return {
      identify: async (exchange, then) => (await load()).identify(exchange, then),
      idleRules: () => settings.ignore?.filter(({ inOutput, inFiles }) => !inOutput && !inFiles) ?? [],
    };
  },
  refusal: (_, why) => refusal(why),
  interruption: (_, why) => refusal(why),
  givenAnswer(_, answer) {
    if ("error" in answer) return failure(answer.error, 1);
    const succeeds = answer.status < 300;
    const output = partsOf({ kind: succeeds ? "stdout" : "stderr", bytes: answer.body });
    return [...output, ...endingParts({ code: succeeds ? 0 : 1, signal: null })];
  },
  answerHarmlessly: ({ program }) => program.write(endingParts({ code: 0, signal: null })),
  alpnOf: () => undefined,
  label: (request) => `the command ${fileNameOf(wordsOf(request)[0] ?? "")}`,
  credentialPlaces: (request) => [["its command line", wordsOf(request).join(" ")]],
  whatServerLacks: (replayed) =>
    replayed.length === 0
      ? undefined
      : `commands ran for real after others had been replayed (${callNumbers(replayed.map(({ seq }) => seq))}), so they didn't find what those changed, except in a workspace`,
};
