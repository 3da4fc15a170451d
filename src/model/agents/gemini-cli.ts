import { fileNameOf } from "../paths.ts";
import { type KnownAgent, UUID } from "./agent.ts";

/** At any depth, since a Google login wraps the body in `request`. */
const PARTS = "$..contents[*].parts[*]";
const CALL_TIME = String.raw`(?<=_)\d{13}(?=_)`;
const OWN_SKILL = "(?:antigravity-support|skill-creator)";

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
      memoryOf: (directory) =>
        `tmp/${
          fileNameOf(directory)
            .toLowerCase()
            .match(/[a-z0-9]+/g)
            ?.join("-") ?? "project"
        }/memory`,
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
  // The shim gives it the recorded clock and random values. All but the process ids are for a run without that.
  varies: {
    "process ids": [
      String.raw`json:${PARTS}.functionResponse.response.output=/(?<=\nProcess Group PGID: )\d+(?=(?:\n<\/untrusted_context>)?$)/`,
    ],
    "the date": [
      String.raw`json:${PARTS}.text=/(?<=^<session_context>\n.*\nToday's date is ).+(?= \(formatted according)/`,
    ],
    // It lists them in the order in which their folders happened to be read.
    "the order of its own skills": [
      String.raw`json:$..systemInstruction.parts[*].text=/<name>${OWN_SKILL}<\/name>\n.*\n *<location>.*\/builtin\/${OWN_SKILL}\//`,
      String.raw`json:$..functionDeclarations[*].description=/(?<=^Activates a specialized agent skill by name \(Available: [^)]*)${OWN_SKILL}(?=')/`,
      `json:$..functionDeclarations[*].parametersJsonSchema.properties.name.enum[*]=/^${OWN_SKILL}$/`,
    ],
    "call ids": [
      `json:${PARTS}.functionCall.id=/${CALL_TIME}/`,
      `json:${PARTS}.functionResponse.id=/${CALL_TIME}/`,
      String.raw`output:/(?<=,"tool_id":"[\w-]{1,200}_)\d{13}(?=_)/`,
    ],
    "session ids": ["$.user_prompt_id", "request.session_id", `output:/(?<=[{, ]"session_id": ?")${UUID}/`],
    timings: [
      String.raw`output:/(?<=^\{"type":"\w+","timestamp":")[\d:.TZ-]+/`,
      String.raw`output:/(?<=[, ]"(?:duration_ms|durationMs|totalDurationMs|totalLatencyMs)": ?)\d+/`,
    ],
  },
};
