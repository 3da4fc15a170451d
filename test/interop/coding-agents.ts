// How to run each known agent against programs/stand-in-model.mjs: with a made-up key, in a home folder of its own,
// without telemetry or updates, and in a network namespace that has only a loopback.
import type { ToolchainName } from "../support/toolchains.ts";

export const PORT = "18080";
export const KEY = "made-up-key-5f1c9a7e3b2d";
export const LOGIN = "made up login of pat";
const ORIGIN = `http://127.0.0.1:${PORT}`;

export interface CodingAgent {
  readonly name: string;
  readonly program: ToolchainName;
  /** The instruction follows these. */
  readonly args: readonly string[];
  readonly env: Record<string, string>;
  /** Files in its home folder. One holds standing instructions, and one a login. */
  readonly home: Record<string, string>;
  /** Where in its home folder it keeps notes on a repository. */
  memory?(repository: string): string;
  /** faketime can't reach a static program, so its next day comes from another time zone. */
  readonly isStatic?: boolean;
}

const CODEX_SETTINGS = `
openai_base_url = "${ORIGIN}/v1"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
`;

const GEMINI_SETTINGS = {
  security: { auth: { selectedType: "gemini-api-key" } },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
};

export const AGENTS: readonly CodingAgent[] = [
  {
    name: "Codex CLI",
    program: "codex",
    args: ["exec", "--json", "--sandbox", "danger-full-access"],
    env: { CODEX_API_KEY: KEY },
    home: {
      ".codex/config.toml": CODEX_SETTINGS,
      ".codex/AGENTS.md": "Be brief.\n",
      ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: null, note: LOGIN }),
    },
    isStatic: true,
  },
  {
    name: "Claude Code",
    program: "claude",
    args: ["--allowedTools", "Bash,Read,Edit", "--output-format", "json", "-p"],
    env: {
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_BASE_URL: ORIGIN,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    home: {
      ".claude/CLAUDE.md": "Be brief.\n",
      ".claude/.credentials.json": JSON.stringify({ note: LOGIN }),
      ".claude.json": JSON.stringify({ note: LOGIN }),
    },
    memory: (repository) => `.claude/projects/${repository.replace(/[\W_]/g, "-")}/memory/MEMORY.md`,
  },
  {
    name: "Gemini CLI",
    program: "gemini",
    args: ["--yolo", "--skip-trust", "--model", "gemini-2.5-flash", "--output-format", "json", "-p"],
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: ORIGIN },
    home: {
      ".gemini/settings.json": JSON.stringify(GEMINI_SETTINGS),
      ".gemini/GEMINI.md": "Be brief.\n",
      ".gemini/oauth_creds.json": JSON.stringify({ note: LOGIN }),
    },
    memory: () => ".gemini/tmp/repo/memory/MEMORY.md",
  },
];
