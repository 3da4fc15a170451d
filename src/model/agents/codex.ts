import { type KnownAgent, UUID } from "./agent.ts";

/** A result is a text, or a list of them. */
function inToolResults(pattern: string): string[] {
  return [`json:input[*].output=/${pattern}/`, `json:input[*].output[*].text=/${pattern}/`];
}

export const CODEX: KnownAgent = {
  name: "Codex CLI",
  program: "codex",
  package: "@openai/codex",
  places: [
    {
      at: ["CODEX_HOME", "HOME/.codex"],
      keep: [
        "config.toml",
        "environments.toml",
        "hooks.json",
        "AGENTS.md",
        "AGENTS.override.md",
        "agents",
        "rules",
        "skills",
      ],
      logins: ["auth.json", ".credentials.json", ".env"],
    },
    { at: ["HOME/.agents"], keep: ["skills"] },
  ],
  varies: {
    "session ids": [
      "$.client_metadata",
      `json:prompt_cache_key=/^${UUID}$/`,
      `json:input[*].id=/(?<=_)${UUID}$/`,
      "input[*].internal_chat_message_metadata_passthrough.turn_id",
      `output:/(?<=^\\{"type":"thread.started","thread_id":"|^session id: )${UUID}/`,
    ],
    "the date and time zone": [
      String.raw`json:input[*].content[*].text=/(?<=^<environment_context>[^]*<current_date>)[\d-]+(?=<)/`,
      String.raw`json:input[*].content[*].text=/(?<=^<environment_context>[^]*<timezone>)[\w/+-]+(?=<)/`,
    ],
    // These are anchored, so that they can't reach what the command itself printed.
    "chunk ids": inToolResults(String.raw`(?<=^Chunk ID: |^\{"chunk_id":")[0-9a-f]+`),
    timings: [
      "input[*].internal_chat_message_metadata_passthrough.create_time",
      ...inToolResults(
        String.raw`(?<=^(?:Chunk ID: .*\n|(?:Wall time: .*\nOutput:\n)?Exit code: .*\n)?Wall time: )[\d.]+`,
      ),
      // A newer model runs its tools from a script, which gets their results as JSON.
      ...inToolResults(String.raw`(?<=^Script .*\nWall time )[\d.]+`),
      ...inToolResults(String.raw`(?<=^\{"wall_time_seconds":[\d.e-]+,"output":"Exit code: \d+\\nWall time: )[\d.]+`),
      ...inToolResults(String.raw`(?<=^\{(?:"chunk_id":"[^"]*",)?"wall_time_seconds":)[\d.e-]+`),
      String.raw`output:/(?<=^ (?:succeeded|exited -?\d+) in )[\d.]+m?s(?=:$)/`,
    ],
  },
};
