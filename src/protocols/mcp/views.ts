import { Blanker } from "../../match/blanker.ts";
import { type AnswerView, describeCallOutcome } from "../../match/difference/answer-changes.ts";
import { isObject } from "../../match/difference/spelling.ts";
import { type AnswerEvents, answerOf } from "../../match/mix/answer-events.ts";
import { type AnswerMixer, jsonAnswerFields } from "../../match/mix/answer-fields.ts";
import { mixJson } from "../../match/mix/json-fields.ts";
import type { Json, RequestView } from "../../model/request-view.ts";
import type { ByteCall } from "../../model/run.ts";
import type { CallViews, ViewSettings } from "../protocol.ts";
import { description } from "./description.ts";
import { askedIn, isQuestion, lastAnswers, repliesIn } from "./mcp-call.ts";
import { lineOf, textAt } from "./messages.ts";
import { McpReader, withoutIds } from "./reader.ts";

export function views({ ignore = [] }: ViewSettings): CallViews<ByteCall> {
  const blanker = new Blanker(ignore);
  const readerFor = ({ request }: ByteCall): McpReader => new McpReader([request], blanker);
  return {
    request: (call) => requestView(call, readerFor(call)),
    answer: (call) => answerView(call, readerFor(call)),
    mixer,
  };
}

/** What the program answers to the server is part of what it sends. */
function requestView(call: ByteCall, reader: McpReader): RequestView {
  const view = reader.call(call);
  if (!isQuestion(call.request) || view.content.kind !== "json") return view;
  const messages = [view.content.value, ...repliesOf(call, reader)];
  const value = messages.every(isObject) ? new Map(messages.flatMap((message) => [...message])) : messages;
  return { ...view, content: { kind: "json", value } };
}

export function answerView(call: ByteCall, reader: McpReader): AnswerView {
  const lines = isQuestion(call.request) ? [] : repliesOf(call, reader);
  const value = lastAnswers(call).length > 0 ? (lines.pop() ?? null) : null;
  const outcome = describeCallOutcome(call, description.result(call)?.status);
  const received = lines.filter((line) => textAt(line, "method") !== "ping");
  return { outcome, headers: [], content: { kind: "json", value }, sent: [], received };
}

function repliesOf(call: ByteCall, reader: McpReader): Json[] {
  return repliesIn(call).map((line) => {
    const content = reader.content(line.read());
    return content.kind === "json" ? content.value : content.kind === "text" ? content.text : null;
  });
}

/** Mixes two results. What the server sent before them is the good call's. */
function mixer(good: ByteCall, bad: ByteCall): AnswerMixer | undefined {
  const [one, other] = [resultOf(good), resultOf(bad)];
  if (!one || !other) return undefined;
  const aligned = new Map(other).set("id", one.get("id") ?? null);
  const fields = jsonAnswerFields(withoutIds(one), withoutIds(other));
  const previous = repliesIn(good).at(-2);
  return {
    fields,
    async mix(taken): Promise<AnswerEvents> {
      const line = lineOf(mixJson(one, aligned, (field) => taken.some(({ path }) => path === field.path)));
      const answer = answerOf(good);
      const at = { call: good.seq, time: answer[0]?.time ?? 0, side: "response" } as const;
      const before = previous ? answer.slice(0, answer.indexOf(previous.lastEvent) + 1) : [];
      return [
        ...before,
        { ...at, kind: "data", bytes: { size: line.length, read: () => line } },
        { ...at, kind: "end" },
      ];
    },
  };
}

/** An answer with half a result and half an error would be neither, so an error is only ever swapped whole. */
function resultOf(call: ByteCall): ReadonlyMap<string, Json> | undefined {
  if (isQuestion(call.request) || askedIn(call).isBatch) return undefined;
  return lastAnswers(call).find((answer) => answer.has("result"));
}
