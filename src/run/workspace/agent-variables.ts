import type { Environment } from "../../model/processes.ts";
import type { KeptWorkspace } from "../../workspace/copy/kept-trees.ts";
import { AGENT_VARIABLES, agentStateOf } from "../known-agents.ts";

/** A file may come from anyone, so it gets to set only the variables by which the agent that is run finds its state. */
export function agentVariables({ trees }: KeptWorkspace, command: readonly string[]): Record<string, string> {
  const stored = Object.assign({}, ...trees.map(({ variables }) => variables)) as Record<string, string>;
  const names = Object.keys(agentStateOf(command, stored)?.variables ?? {});
  return Object.fromEntries(names.flatMap((name) => (stored[name] ? [[name, stored[name]]] : [])));
}

/** A variable that was set only today would lead a known agent to its real state. */
export function environmentIn(env: Environment, variables: Environment, directory: string): Environment {
  const isAgent = Object.keys(variables).length > 0;
  const others = Object.entries(env).filter(([name]) => !isAgent || name === "HOME" || !AGENT_VARIABLES.has(name));
  return { ...Object.fromEntries(others), ...variables, ...(env.PWD && { PWD: directory }) };
}
