import type { KnownAgent } from "./agent.ts";

export const GEMINI_CLI: KnownAgent = {
  name: "Gemini CLI",
  program: "gemini",
  package: "@google/gemini-cli",
  places: [
    {
      at: ["GEMINI_CLI_HOME/.gemini", "HOME/.gemini"],
      keep: [
        ...["settings.json", "GEMINI.md", "agents", "commands", "extensions", "hooks", "policies", "skills"],
        ...["mcp-server-enablement.json", "trustedFolders.json", "trusted_hooks.json"],
        // It names the project's temporary folder, which is in the prompt.
        "projects.json",
      ],
      logins: [
        "oauth_creds.json",
        "google_accounts.json",
        "gemini-credentials.json",
        "mcp-oauth-tokens.json",
        "a2a-oauth-tokens.json",
        ".env",
      ],
    },
    { at: ["GEMINI_CLI_HOME/.agents", "HOME/.agents"], keep: ["skills"] },
  ],
  varies: {},
};
