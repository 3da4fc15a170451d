import type { AgentPlace } from "../workspace.ts";

export const UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

/** One of an agent's places, before the environment says where it is. */
export interface PlaceRule extends Omit<AgentPlace, "path"> {
  /** Paths that each start with a variable's name. The first whose variable is set is the place. */
  readonly at: readonly string[];
  /** The folder in it with the agent's notes on the project in this directory, which go into its prompt. */
  memoryOf?(directory: string): string;
}

/** What is known of a coding agent, from watching the version that .ci/toolchains installs. */
export interface KnownAgent {
  readonly name: string;
  /** The name of its command. */
  readonly program: string;
  readonly package: string;
  readonly places: readonly PlaceRule[];
  /** For each thing that it makes up anew in every run, the `--ignore` rules that cover it and nothing else. */
  readonly varies: Readonly<Record<string, readonly string[]>>;
}
