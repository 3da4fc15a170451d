import type { KnownAgent } from "./agent.ts";

export const CLAUDE_CODE: KnownAgent = {
  name: "Claude Code",
  program: "claude",
  package: "@anthropic-ai/claude-code",
  places: [
    {
      at: ["CLAUDE_CONFIG_DIR", "HOME/.claude"],
      keep: [
        "settings.json",
        "settings.local.json",
        "CLAUDE.md",
        "agents",
        "commands",
        "output-styles",
        "rules",
        "skills",
        "workflows",
      ],
      logins: [".credentials.json", ".claude.json", ".config.json"],
    },
    // Beside its settings, this holds the account and may hold an API key.
    { at: ["CLAUDE_CONFIG_DIR/.claude.json", "HOME/.claude.json"], logins: [""] },
  ],
  varies: {},
};
