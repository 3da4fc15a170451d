import { withLaterResult } from "../../llm/mcp.ts";
import { mcpOverHttp } from "../../llm/mcp-over-http.ts";
import { RunDecoder } from "../../llm/run-decoder.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { Conversation } from "../../model/conversation.ts";
import { formatDuration } from "../../model/duration.js";
import type { Side } from "../../model/events.ts";
import type { Line } from "../../model/printable.ts";
import { type Call, originsOf, type Run } from "../../model/run.ts";
import { closeStatus } from "../../model/websocket.ts";
import { type BodyJson, bodyJson, bytesJson } from "../body.ts";
import { ordinaryRefusals } from "../ordinary-endings.ts";
import { callHeading, turnHeading } from "./call-heading.ts";
import { ALL, labelled, messageLines } from "./message-lines.ts";
import { replyLines, toolLines } from "./transcript-lines.ts";

/** All of one call: what the model saw and said, or else what each side sent. */
export async function callLines(run: Run, call: Call, codecs: Codecs): Promise<Line[]> {
  const mcp = mcpOverHttp(run.calls, codecs);
  const heading = callHeading(call, originsOf(run).get(call.seq), ordinaryRefusals(run.calls, mcp).has(call.seq));
  const { turns, tool, unanswered = [], errors = [] } = await new RunDecoder(run, codecs).read(call);
  if (tool) return [heading, ...toolLines(withLaterResult(tool, call, mcp.get(call.seq)), ALL)];
  if (turns.length === 0) {
    return [
      heading,
      ...sideLines(call, "request", codecs),
      ...sideLines(call, "response", codecs),
      ...socketLines(call),
    ];
  }
  return [
    heading,
    ...turns.flatMap((turn, part) => [...turnHeading(turns, part), ...conversationLines(turn, turns[part - 1])]),
    ...unanswered.flatMap((message) => messageLines(message, ALL)),
    ...errors.flatMap((error) => labelled("error", error, ALL)),
  ];
}

/** A WebSocket's system prompt and tools are told once, and again where they change. */
function conversationLines(turn: Conversation, before: Conversation | undefined): Line[] {
  const { messages, continues, whyUnpriced } = turn;
  const system = turn.system === before?.system ? "" : turn.system;
  const tools = JSON.stringify(turn.tools) === JSON.stringify(before?.tools) ? [] : turn.tools;
  return [
    ...(system ? labelled("system", system, ALL) : []),
    ...tools.flatMap(({ name, description, parameters }) => [
      ...labelled("may call", description ? `${name}: ${description}` : name, ALL),
      ...(parameters ? labelled("  with", parameters, ALL) : []),
    ]),
    ...(continues ? labelled("context", `all that the provider keeps of ${continues}`, ALL) : []),
    ...messages.flatMap((message) => messageLines(message, ALL)),
    [{ text: "    the reply", style: "strong" }],
    ...replyLines(turn, ALL),
    ...(whyUnpriced ? labelled("no price", whyUnpriced, ALL) : []),
  ];
}

function sideLines(call: Call, side: Side, codecs: Codecs): Line[] {
  const headers = call[side]?.headers.map(([name, value]) => `${name}: ${value}`).join("\n");
  const body = described(bodyJson(call, side, codecs));
  return [...(headers ? labelled(side, headers, ALL) : []), ...(body ? labelled("body", body, ALL) : [])];
}

function socketLines({ events }: Call): Line[] {
  return events.flatMap((event) => {
    if (event.kind !== "message") return [];
    const content =
      event.type === "close"
        ? Object.values(closeStatus(event.bytes.read())).join(" ")
        : described(bytesJson([event.bytes]));
    return labelled(
      event.side === "request" ? "program" : "server",
      `${event.type} at ${formatDuration(event.time)}: ${content}`,
      ALL,
    );
  });
}

function described(body: BodyJson): string {
  return typeof body === "string"
    ? body
    : `(${"omitted" in body ? body.omitted : "binary"}; --body writes a body as it is)`;
}
