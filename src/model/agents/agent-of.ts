import { readEnvCommand } from "../env-command.ts";
import { fileNameOf } from "../paths.ts";
import type { KnownAgent } from "./agent.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { GEMINI_CLI } from "./gemini-cli.ts";

export const KNOWN_AGENTS: readonly KnownAgent[] = [CODEX, CLAUDE_CODE, GEMINI_CLI];

/** Words that start a package or a script, which a later word names. */
const LAUNCHER = /^(?:node|bun|bunx|npx|pnpx|npm|pnpm|yarn)$/;
const LAUNCHER_VERB = /^(?:exec|dlx|x)$/;
const OPTION_WITH_VALUE = /^(?:-p|--package|--prefix|-r|--require|--import)$/;

/** The agent that a command starts, also through `env`, a package manager or `node`. */
export function agentOf(command: readonly string[]): KnownAgent | undefined {
  const { programAt } = readEnvCommand(command);
  if (programAt > 0) return agentOf(command.slice(programAt));
  const [first = "", ...rest] = command;
  if (!LAUNCHER.test(programName(first))) return KNOWN_AGENTS.find((agent) => isProgramOf(agent, first));
  const started = rest.find(
    (word, at) => !word.startsWith("-") && !LAUNCHER_VERB.test(word) && !OPTION_WITH_VALUE.test(rest[at - 1] ?? ""),
  );
  return KNOWN_AGENTS.find((agent) => started !== undefined && isProgramOf(agent, started));
}

/** A script of the user's that happens to be called `gemini.js` isn't the agent, so a script must be in its package. */
function isProgramOf(agent: KnownAgent, word: string): boolean {
  const isInPackage = `/${word.replaceAll("\\", "/")}`.includes(`/node_modules/${agent.package}/`);
  return isInPackage || programName(word) === agent.program || word.replace(/(?<=.)@[^/]*$/, "") === agent.package;
}

function programName(path: string): string {
  return fileNameOf(path).replace(/\.(?:exe|cmd)$/i, "");
}
