import { decodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Block, ChatMessage } from "../../model/conversation.ts";
import { headerValue } from "../../model/http.ts";
import { bytesIn, type Call, type Run, stdioPieces } from "../../model/run.ts";
import { type Transcript, type Turn, turnBefore } from "../../model/transcript.ts";
import { nameOf } from "../../protocols/protocols.ts";
import { bodyBytes } from "../body.ts";
import { withoutTerminalCodes } from "../output-text.ts";
import { inWholeLines, withoutJsonEscapes, withoutPercentEscapes } from "./readable-text.ts";

/** A piece of a run's text, as a person would read it. */
export interface Passage {
  /** Undefined for the command line, input and output. */
  readonly call: number | undefined;
  /** Such as `user`, `tool result` or `stderr`. */
  readonly place: string;
  readonly text: string;
  /** Set in a model call. A prompt may only repeat an earlier prompt or reply. */
  readonly part?: "prompt" | "reply";
  /** Where a request went. It may go on from the last request to that address. */
  readonly sentTo?: string;
}

export function* passagesOf(run: Run, transcript: Transcript, codecs: Codecs): Generator<Passage> {
  yield { call: undefined, place: "command", text: run.start.command.join(" ") };
  yield* streamPassages(run, "stdin");
  for (const call of run.calls) {
    const { seq, method, url } = nameOf(call);
    const { turns = [], tool, unanswered = [] } = transcript.steps[seq - 1] ?? {};
    if (turns.length > 0) {
      for (const turn of turns) yield* turnPassages(seq, turn, transcript);
      yield* promptPassages(seq, unanswered, transcript.messages);
    } else if (tool) {
      yield { call: seq, place: "tool call", text: withoutJsonEscapes(`${tool.name}(${tool.arguments})`) };
      yield { call: seq, place: "tool result", text: withoutJsonEscapes(tool.result ?? "") };
    } else {
      yield { call: seq, place: "url", text: `${method} ${withoutPercentEscapes(url)}` };
      yield* sidePassages(call, codecs);
    }
  }
  yield* streamPassages(run, "stdout");
  yield* streamPassages(run, "stderr");
}

function* streamPassages(run: Run, stream: "stdin" | "stdout" | "stderr"): Generator<Passage> {
  for (const text of inWholeLines(bytesIn(stdioPieces(run, stream)))) {
    yield { call: undefined, place: stream, text: withoutJsonEscapes(withoutTerminalCodes(text)) };
  }
}

function* turnPassages(
  call: number,
  turn: Turn,
  { steps, systems, toolsets, messages }: Transcript,
): Generator<Passage> {
  const before = turnBefore(turn, steps);
  if (before?.system !== turn.system) yield { call, place: "system", text: systems[turn.system] ?? "", part: "prompt" };
  for (const { name, description } of (before?.toolset !== turn.toolset && toolsets[turn.toolset]) || []) {
    yield { call, place: "tool list", text: `${name}: ${description}`, part: "prompt" };
  }
  yield* promptPassages(call, turn.added, messages);
  for (const block of turn.reply.blocks) yield { call, ...blockPassage("assistant", block), part: "reply" };
  if (turn.reply.error) yield { call, place: "error", text: turn.reply.error };
}

function* promptPassages(call: number, sent: readonly number[], messages: readonly ChatMessage[]): Generator<Passage> {
  for (const { role, blocks } of sent.flatMap((index) => messages[index] ?? [])) {
    for (const block of blocks) yield { call, ...blockPassage(role, block), part: "prompt" };
  }
}

function blockPassage(role: ChatMessage["role"], block: Block): Pick<Passage, "place" | "text"> {
  if (block.kind === "tool-call") {
    return { place: "tool call", text: withoutJsonEscapes(`${block.name}(${block.arguments})`) };
  }
  const place = block.kind === "tool-result" ? "tool result" : block.kind === "reasoning" ? "reasoning" : role;
  return { place, text: withoutJsonEscapes(block.text) };
}

function* sidePassages(call: Call, codecs: Codecs): Generator<Passage> {
  for (const side of ["request", "response"] as const) {
    const isForm = /x-www-form-urlencoded/i.test(headerValue(call[side]?.headers ?? [], "content-type") ?? "");
    const sentTo = side === "request" ? nameOf(call).url : undefined;
    for (const raw of inWholeLines(bodyBytes(call, side, codecs))) {
      const text = withoutJsonEscapes(isForm ? withoutPercentEscapes(`?${raw}`).slice(1) : raw);
      yield { call: call.seq, place: side, text, sentTo };
    }
  }
  for (const event of call.events) {
    if (event.kind !== "message") continue;
    const place = event.side === "request" ? "message out" : "message in";
    yield { call: call.seq, place, text: withoutJsonEscapes(decodeUtf8(event.bytes.read())) };
  }
}
