import type { ByteCallHead } from "../../../model/call-head.ts";
import { headerValue } from "../../../model/http.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { Answering } from "../../answering.ts";
import { wordsOf } from "../../command/head.ts";
import { lazyFinder } from "../../lazy-finder.ts";
import { answer, givenAnswer, refusal } from "./own-answers.ts";
import { whatServerLacks } from "./unseen-calls.ts";

export const answering: Answering<ByteCallHead, ByteCall> = {
  finder: (calls, settings) =>
    lazyFinder(calls, settings, async () => (await import("./finder.ts")).McpFinder.create(calls, settings)),
  refusal,
  interruption: refusal,
  givenAnswer,
  answerHarmlessly: ({ request, program }) => program.write(answer(request, "result", new Map())),
  alpnOf: () => undefined,
  label: ({ headers }) => `the MCP message ${headerValue(headers, "method")}`,
  credentialPlaces: (request) => [["its server's command line", wordsOf(request).join(" ")]],
  whatServerLacks,
};
