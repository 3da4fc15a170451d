// Where a known agent keeps its state. model/agents has the table.
import type { PlaceRule } from "../model/agents/agent.ts";
import { agentOf, KNOWN_AGENTS } from "../model/agents/agent-of.ts";
import { behindEnv } from "../model/env-command.ts";
import { isWithin, joinPath, pathFrom } from "../model/paths.ts";
import type { Environment } from "../model/processes.ts";
import type { AgentPlace, AgentState } from "../model/workspace.ts";

/** Every variable that `agentStateOf` may name. */
export const AGENT_VARIABLES: ReadonlySet<string> = new Set(
  KNOWN_AGENTS.flatMap(({ places }) => places.flatMap(({ at }) => at.map(variableOf))),
);

/** Undefined unless the command starts a known agent. `directory` is the program's. */
export function agentStateOf(
  command: readonly string[],
  env: Environment,
  directory: string = env.PWD ?? "/",
): AgentState | undefined {
  const agent = agentOf(command);
  if (!agent) return undefined;
  const own = behindEnv(command, env).env;
  const variables: Record<string, string> = {};
  function locate({ at, memoryOf, ...contents }: PlaceRule): AgentPlace[] {
    const path = at.find((candidate) => own[variableOf(candidate)]);
    if (path === undefined) return [];
    const name = variableOf(path);
    variables[name] = pathFrom(directory, own[name] ?? "");
    const keep = contents.keep && [...contents.keep, ...(memoryOf ? [memoryOf(directory)] : [])];
    return [{ path: joinPath(variables[name], path.slice(name.length), "."), ...contents, keep }];
  }
  const places = agent.places.flatMap(locate);
  const isInAnother = (place: AgentPlace): boolean =>
    places.some((other) => other !== place && isWithin(other.path, place.path));
  return { places: places.filter((place) => !isInAnother(place)), variables };
}

function variableOf(path: string): string {
  return path.replace(/\/.*/, "");
}
