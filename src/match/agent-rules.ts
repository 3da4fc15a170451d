import { agentOf } from "../model/agents/agent-of.ts";
import type { StartEvent } from "../model/events.ts";
import { type IgnoreRule, parseIgnoreRule } from "./ignore-rule.ts";

/** The rules that apply unasked to a run of this command. There are none unless it starts a known agent. */
export function agentRules(command: readonly string[]): IgnoreRule[] {
  const agent = agentOf(command);
  if (!agent) return [];
  return Object.entries(agent.varies).flatMap(([covers, texts]) =>
    texts.map((text) => ({ ...parseIgnoreRule(text), builtIn: { agent: agent.name, covers } })),
  );
}

/**
 * A known agent's rules. The run of one request or job also ignores JSON-RPC ids, because its server numbered them across all
 * that it served, and a replay starts counting afresh.
 */
export function builtInRules({ command, scope }: StartEvent): IgnoreRule[] {
  if (!scope || scope.kind === "test") return agentRules(command);
  const builtIn = { agent: `one ${scope.kind} of many`, covers: "JSON-RPC ids" };
  const numbering = ["$.id", "$.params._meta.progressToken"].map(parseIgnoreRule);
  return [...agentRules(command), ...numbering.map((rule) => ({ ...rule, isForRpc: true, builtIn }))];
}

/** A note that names those of a known agent's rules that found something to cover, if any did. */
export function describeAgentRules(applied: readonly IgnoreRule[], where: string): string[] {
  const builtIn = applied.flatMap((rule) => rule.builtIn ?? []);
  const covered = [...new Set(builtIn.map(({ covers }) => covers))].join(", ");
  return builtIn[0] ? [`the rules for ${builtIn[0].agent} let these vary in ${where}: ${covered}`] : [];
}
