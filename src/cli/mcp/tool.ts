import * as z from "zod";
import type { Isolation } from "../../api/isolation.ts";
import type { ReplayOptions } from "../../api/replay.ts";
import type { RunFolder } from "../../api/run-folder.ts";

/** What the user decided by starting the server. The client can change none of it. */
export interface Served {
  readonly folder: RunFolder;
  readonly options: Pick<
    ReplayOptions,
    | "timeout"
    | "ignore"
    | "ignoreToolResults"
    | "ignoreHosts"
    | "pace"
    | "ignoreOutput"
    | "ignoreStdout"
    | "ignoreStderr"
    | "maySkip"
    | "redact"
  >;
  /** Undefined unless programs may be run. */
  readonly isolation: Isolation | undefined;
}

/** A line of our own, and a page of text that quotes runs. */
export type ToolAnswer = readonly [heading: string, page: string];

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  readonly name: string;
  readonly description: string;
  readonly input: Input;
  readonly runsProgram?: boolean;
  answer(given: z.output<Input>, signal: AbortSignal): Promise<ToolAnswer>;
}

/** Only gives `answer` the type of its input. */
export function tool<Input extends z.ZodObject>(declared: Tool<Input>): Tool {
  return declared;
}

export const RUN = z.string().min(1).describe("A run's file, as list_runs names it");

export const IGNORE = z
  .array(z.string().min(1))
  .default([])
  .describe("Values that may vary: each a JSON path, a parameter or a /pattern/");

export const PAGING = {
  page: z.int().min(-1).optional().describe("From 1, or -1 for the last"),
  find: z.string().min(1).max(200).optional().describe("Skip to the first page, from `page` on, that holds this text"),
};

/** The rules of the project and the command line, and then the client's. */
export function ignoreRules({ options }: Served, own: readonly string[]): string[] {
  return [...(options.ignore ?? []), ...own];
}
