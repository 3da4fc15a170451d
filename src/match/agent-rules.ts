import { agentOf } from "../model/agents/agent-of.ts";
import { type IgnoreRule, parseIgnoreRule } from "./ignore-rule.ts";

/** The rules that apply unasked to a run of this command. There are none unless it starts a known agent. */
export function agentRules(command: readonly string[]): IgnoreRule[] {
  const agent = agentOf(command);
  if (!agent) return [];
  return Object.entries(agent.varies).flatMap(([covers, texts]) =>
    texts.map((text) => ({ ...parseIgnoreRule(text), builtIn: { agent: agent.name, covers } })),
  );
}

/** A note that names those of a known agent's rules that found something to cover, if any did. */
export function describeAgentRules(applied: readonly IgnoreRule[], where: string): string[] {
  const builtIn = applied.flatMap((rule) => rule.builtIn ?? []);
  const covered = [...new Set(builtIn.map(({ covers }) => covers))].join(", ");
  return builtIn[0] ? [`the rules for ${builtIn[0].agent} let these vary in ${where}: ${covered}`] : [];
}
