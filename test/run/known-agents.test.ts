import { expect, test } from "bun:test";
import { agentOf } from "../../src/model/agents/agent-of.ts";
import { AGENT_VARIABLES, agentStateOf } from "../../src/run/known-agents.ts";

test.each([
  ["codex exec hello", "Codex CLI"],
  ["/usr/local/bin/claude -p hello", "Claude Code"],
  ["env -u A B=c env gemini", "Gemini CLI"],
  ["npx -y @openai/codex@0.177.3 exec", "Codex CLI"],
  ["npx -p @google/gemini-cli gemini", "Gemini CLI"],
  ["pnpm dlx @anthropic-ai/claude-code", "Claude Code"],
  ["npm exec -- codex", "Codex CLI"],
  ["node --no-warnings /a/node_modules/@anthropic-ai/claude-code/cli.js", "Claude Code"],
  ["node node_modules/.bin/gemini", "Gemini CLI"],
  ["node gemini.js", undefined],
  ["node agent.js claude", undefined],
  ["python3 agent.py --model gemini", undefined],
  ["npx @openai/codex-sdk", undefined],
  ["", undefined],
])("%j starts %p", (command, name) => {
  expect(agentOf(command.split(" "))?.name).toBe(name);
});

test("an agent's places follow its variables, also those that env sets", () => {
  const paths = (command: string, env: Record<string, string>) => {
    const state = agentStateOf(command.split(" "), env, "/project");
    for (const name in state?.variables) expect(AGENT_VARIABLES).toContain(name);
    return state && [state.places.map(({ path }) => path), state.variables];
  };
  expect(paths("claude", { HOME: "/h/" })).toEqual([["/h/.claude", "/h/.claude.json"], { HOME: "/h/" }]);
  expect(paths("claude", { CLAUDE_CONFIG_DIR: "/c/" })).toEqual([["/c"], { CLAUDE_CONFIG_DIR: "/c/" }]);
  expect(paths("env CODEX_HOME=state codex", { HOME: "/h" })).toEqual([
    ["/project/state", "/h/.agents"],
    { CODEX_HOME: "/project/state", HOME: "/h" },
  ]);
  expect(paths("gemini", {})).toEqual([[], {}]);
  expect(paths("ls", { HOME: "/h" })).toBeUndefined();
});
