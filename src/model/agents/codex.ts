import { type KnownAgent, UUID } from "./agent.ts";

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
      `output:/(?<=^\\{"type":"thread.started","thread_id":"|^session id: )${UUID}/`,
    ],
    "the date and time zone": [
      String.raw`json:input[*].content[*].text=/(?<=^<environment_context>[^]*<current_date>)[\d-]+(?=<)/`,
      String.raw`json:input[*].content[*].text=/(?<=^<environment_context>[^]*<timezone>)[\w/+-]+(?=<)/`,
    ],
    // These are anchored, so that they can't reach what the command itself printed.
    "chunk ids": ["json:input[*].output=/(?<=^Chunk ID: )[0-9a-f]+/"],
    timings: [
      String.raw`json:input[*].output=/(?<=^(?:Chunk ID: .*\n|(?:Wall time: .*\nOutput:\n)?Exit code: .*\n)?Wall time: )[\d.]+/`,
      String.raw`output:/(?<=^ (?:succeeded|exited -?\d+) in )[\d.]+m?s(?=:$)/`,
    ],
  },
};
