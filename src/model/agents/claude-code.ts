import { type KnownAgent, UUID } from "./agent.ts";

const ENVIRONMENT = String.raw`# Environment\nYou have been invoked`;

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
      memoryOf: (directory) => `projects/${directory.replace(/[^a-zA-Z0-9]/g, "-")}/memory`,
      logins: [".credentials.json", ".claude.json", ".config.json"],
    },
    // Beside its settings, this holds the account and may hold an API key.
    { at: ["CLAUDE_CONFIG_DIR/.claude.json", "HOME/.claude.json"], logins: [""] },
  ],
  // Where its notes on the environment go depends on the model: in a message of their own, or in the user's.
  varies: {
    "session ids": ["metadata.user_id", `output:/(?<=[{,]"(?:session_id|uuid)":")${UUID}/`],
    "the date": [
      String.raw`json:messages[*].content=/(?<=^${ENVIRONMENT}[^]*\nToday's date is )[\d-]+/`,
      String.raw`json:messages[*].content[*].text=/(?<=^(?:<system-reminder>|${ENVIRONMENT}[^]*)\nToday's date is )[\d-]+/`,
    ],
    "the kernel's version": [
      String.raw`json:messages[*].content=/(?<=^${ENVIRONMENT}[^]*\n - OS Version: \w+ ).+/`,
      String.raw`json:messages[*].content[*].text=/(?<=^(?:<system-reminder>\n)?${ENVIRONMENT}[^]*\n - OS Version: \w+ ).+/`,
    ],
    timings: [
      String.raw`output:/(?<=[{,]"(?:duration|duration_api|ttft|ttft_stream|time_to_request|first_content_frame)_ms":)\d+/`,
      String.raw`output:/(?<=[{,]"(?:written_at|timestamp)":")[\d:.TZ-]+(?=")/`,
    ],
    "its own socket": ['output:/(?<=,"messaging_socket_path":")[^"]+/'],
  },
};
