import { type ToolUse, toolCallsIn } from "../../model/conversation.ts";
import { type Transcript, type Turn, turnBefore } from "../../model/transcript.ts";
import type { Span } from "./encoding.ts";

export interface Execution extends Pick<ToolUse, "name" | "arguments"> {
  readonly id?: string;
  readonly result?: string;
  readonly isError?: boolean;
}

/** A tool call that the model asked for. */
export interface AskedTool extends Execution {
  /** The call that told the model the result. */
  readonly reportedIn?: number;
  /** When it did, if that call holds several turns. */
  readonly reportedAt?: number;
  /** The MCP call that it ran as, which has a span of its own. */
  readonly mcpCall?: number;
}

type Growing = { -readonly [Field in keyof AskedTool]: AskedTool[Field] };

/** The conventions keep the result's attribute for a tool that succeeded, so an error's text goes in the status. */
export function toolSpan(tool: Execution): Pick<Span, "name" | "attributes" | "error"> {
  return {
    name: `execute_tool ${tool.name}`,
    error: tool.isError ? { type: "tool_error", message: tool.result } : undefined,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": tool.name,
      "gen_ai.tool.call.id": tool.id,
      "gen_ai.tool.call.arguments": tool.arguments,
      "gen_ai.tool.call.result": tool.isError ? undefined : tool.result,
    },
  };
}

/** By the turn whose reply asked for them, with the results that the next turn brought. */
export function askedTools({ steps, messages }: Transcript): Map<Turn, readonly AskedTool[]> {
  const asked = new Map<Turn, Growing[]>();
  const latestByName = new Map<string, Growing[]>();
  for (const { seq, turns, tool } of steps) {
    const served = tool && !tool.continues ? latestByName.get(tool.name)?.shift() : undefined;
    if (served && served.reportedIn === undefined) served.mcpCall = seq;
    for (const turn of turns) {
      const waiting = asked.get(turnBefore(turn, steps) ?? turn) ?? [];
      for (const block of turn.added.flatMap((index) => messages[index]?.blocks ?? [])) {
        if (block.kind !== "tool-result") continue;
        const isMeant = ({ id, name }: Execution): boolean =>
          id && block.id ? id === block.id : name === (block.name ?? name);
        const match = waiting.find((candidate) => candidate.reportedIn === undefined && isMeant(candidate));
        if (match)
          Object.assign(match, {
            reportedIn: seq,
            reportedAt: turn.period?.start,
            result: block.text,
            isError: block.isError,
          });
      }
      const own = toolCallsIn(turn.reply.blocks).map((call): Growing => ({ ...call }));
      asked.set(turn, own);
      for (const { name } of own) latestByName.set(name, []);
      for (const call of own) latestByName.get(call.name)?.push(call);
    }
  }
  return asked;
}
