import type { ByteCallHead } from "../../../model/call-head.ts";
import { REFUSED_STATUS } from "../../../model/commands.ts";
import type { Part } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { callNumbers } from "../../../model/wording.ts";
import { textFrame } from "../../../wire/command-frames.ts";
import type { Answering } from "../../answering.ts";
import { lazyFinder } from "../../lazy-finder.ts";
import { programOf, wordsOf } from "../head.ts";
import { endingParts, partsOf } from "../steps.ts";

export function refusal(why: string): Part[] {
  return failure(`codeinstances: ${why}`, REFUSED_STATUS);
}

function failure(message: string, code: number): Part[] {
  return [...partsOf(textFrame("stderr", `${message}\n`)), ...endingParts({ code, signal: null })];
}

export const answering: Answering<ByteCallHead, ByteCall> = {
  finder: (calls, settings) =>
    lazyFinder(calls, settings, async () => new (await import("./finder.ts")).CommandFinder(calls, settings, refusal)),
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
  label: (request) => `the command ${programOf(request)}`,
  credentialPlaces: (request) => [["its command line", wordsOf(request).join(" ")]],
  whatServerLacks: (replayed) =>
    replayed.length === 0
      ? undefined
      : `commands ran for real after others had been replayed (${callNumbers(replayed.map(({ seq }) => seq).sort((a, b) => a - b))}), so they didn't find what those changed, except in a workspace`,
};
