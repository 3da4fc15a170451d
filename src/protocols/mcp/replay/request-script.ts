import { idsOfRequest, learnIds } from "../../../match/rpc-ids.ts";
import type { Part } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { readRpcLine } from "../../../wire/json-rpc-lines.ts";
import type { Script } from "../../answering.ts";
import { askedIn, type McpExchange, repliesIn } from "../mcp-call.ts";
import { CANCELLED, isRequest, LISTEN, lineOf, methodOf, renumbered, replacedAt } from "../messages.ts";
import { refusal } from "./own-answers.ts";

/** Plays the server's part in a call that the program began. `questions` are the calls that its server began. */
export function requestScript(call: ByteCall, exchange: McpExchange, questions: readonly ByteCall[]): Script {
  const { line, server, request } = exchange;
  const [recorded, live] = [askedIn(call).messages.filter(isRequest), line.messages.filter(isRequest)];
  const replies = new Map(repliesIn(call).map((reply) => [reply.lastEvent, reply]));
  const batchIds = learnIds(new Map(), recorded, live);
  learnIds(server.ids, recorded, live);
  const wasAnsweredBy = (time: number): boolean =>
    questions.some(
      (question) =>
        question.request.time >= call.request.time && (repliesIn(question).at(-1)?.lastEvent.time ?? Infinity) <= time,
    );

  /** `shrink` puts one run's answer to another run's request, so the recorded request doesn't say which ids to change. */
  function forToday(bytes: Uint8Array): Uint8Array {
    const [only] = live;
    if (line.isBatch || !only) return renumbered(bytes, batchIds);
    const messages = readRpcLine(bytes)?.messages ?? [];
    const [first] = messages;
    const endsSubscription = first && methodOf(first) === CANCELLED && methodOf(only) === LISTEN;
    if (endsSubscription) return lineOf(replacedAt(first, ["params", "requestId"], only.get("id")));
    return renumbered(bytes, idsOfRequest(only, messages));
  }

  return {
    matchedWhole: true,
    partsFor(event): Part[] | Promise<Part[]> {
      if (event.kind !== "data") return event.kind === "end" || event.kind === "failure" ? [event] : [];
      const reply = replies.get(event);
      if (!reply) return [];
      const parts: Part[] = [{ kind: "data", bytes: forToday(reply.read()) }];
      // The timeline would wait for the program's answer too, but not for long, and not after a divergence.
      const answered = server.questionsAnswered();
      return answered && wasAnsweredBy(event.time) ? answered.then(() => parts) : parts;
    },
    breakOff: (why) => refusal(request, why),
  };
}
