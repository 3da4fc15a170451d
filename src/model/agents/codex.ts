import type { KnownAgent } from "./agent.ts";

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
  varies: {},
};
