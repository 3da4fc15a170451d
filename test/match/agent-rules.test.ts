// The shapes are those that the agents sent in test/interop/agents.test.ts, cut down.
import { expect, test } from "bun:test";
import { agentRules } from "../../src/match/agent-rules.ts";
import { Blanker } from "../../src/match/blanker.ts";
import { canonicalContent } from "../../src/match/canonical.ts";
import { readContent } from "../../src/match/read-content.ts";

const said = (text) => [{ content: [{ text }] }];
const result = (output) => ({ contents: [{ parts: [{ functionResponse: { response: { output } } }] }] });
const ENVIRONMENT = "# Environment\nYou have been invoked here:";

// In each, the first `#` is the agent's own value, and the second is in what a user or a command wrote.
test.each([
  ["codex", { input: [{ output: "Chunk ID: a#\nWall time: 0.1 seconds\nOutput:\nChunk ID: a#\n" }] }],
  ["codex", { input: [{ output: "Chunk ID: a\nWall time: 0.# seconds\nOutput:\nWall time: 0.# seconds" }] }],
  ["codex", { input: [{ output: [{ text: "Script completed\nWall time 0.# seconds\nOutput:\nWall time 0.#" }] }] }],
  ["codex", { input: [{ output: [{ text: '{"chunk_id":"a","wall_time_seconds":6e-#,"output":"Wall time: #"}' }] }] }],
  [
    "codex",
    { input: [...said("<environment_context>\n<current_date>2026-01-0#</"), ...said("<current_date>2026-01-0#</")] },
  ],
  [
    "claude",
    {
      messages: [
        { content: `${ENVIRONMENT}\nToday's date is 2026-01-0#.` },
        { content: "a\nToday's date is 2026-01-0#." },
      ],
    },
  ],
  [
    "claude",
    { messages: [...said("<system-reminder>\nToday's date is 2026-01-0#."), ...said("Today's date is 2026-01-0#.")] },
  ],
  ["claude", { messages: said(`<system-reminder>\n${ENVIRONMENT}\n - OS Version: Linux 6.#\n - Shell: sh#`) }],
  ["gemini", { request: result("Output: a\nProcess Group PGID: #"), ...result("Output: a\nProcess Group PGID: #\nb") }],
])("%s: only its own value may vary in %j", (program, body) => {
  const read = (...digits) => {
    const text = JSON.stringify(body).replace(/#(?! Env)/g, () => digits.shift());
    return canonicalContent(readContent(Buffer.from(text), "", new Blanker(agentRules([program]))));
  };
  expect(read(2, 1)).toBe(read(1, 1));
  expect(read(1, 2)).not.toBe(read(1, 1));
});

test("any other program has no rules", () => {
  expect(agentRules(["python3", "codex"])).toEqual([]);
});

test("Gemini CLI may list its own skills in either order, but a user's skill counts", () => {
  const read = (...names) => {
    const folder = (name) => (name.startsWith("my") ? "/home/pat/.gemini/skills" : "/lib/bundle/builtin");
    const skills = names.map(
      (name) =>
        `  <skill>\n    <name>${name}</name>\n    <description>Of ${name}.</description>\n    <location>${folder(name)}/${name}/SKILL.md</location>\n  </skill>`,
    );
    const tool = {
      description: `Activates a specialized agent skill by name (Available: '${names.join("', '")}'). Returns it.`,
      parametersJsonSchema: { properties: { name: { enum: names } } },
    };
    const body = {
      systemInstruction: { parts: [{ text: skills.join("\n") }] },
      tools: [{ functionDeclarations: [tool] }],
    };
    return canonicalContent(readContent(Buffer.from(JSON.stringify(body)), "", new Blanker(agentRules(["gemini"]))));
  };
  const usual = read("antigravity-support", "skill-creator", "my-notes");
  expect(read("skill-creator", "antigravity-support", "my-notes")).toBe(usual);
  expect(read("antigravity-support", "skill-creator", "my-other")).not.toBe(usual);
});
