import { type MarkedTestOptions, TEST_RECORDING_OPTIONS, TEST_REPLAYING_OPTIONS } from "../../api/runner.ts";
import { folderOf } from "../../model/paths.ts";
import type { Runtime } from "../../model/runtime.ts";
import { Arguments, type FlagValues } from "../arguments.ts";
import type { Command } from "../command.ts";
import { findProjectFile } from "../find-project-file.ts";
import { flagsOf } from "../flags.ts";
import type { BeginRequest } from "./requests.ts";

export const TEST_FLAGS = [...flagsOf(TEST_RECORDING_OPTIONS), ...flagsOf(TEST_REPLAYING_OPTIONS)];

const NONE: FlagValues = new Map();

type ProjectFlags = Readonly<Record<"record" | "replay", FlagValues>>;

/** A test's options: its own, over what the project file nearest to it gives `record` and `replay`. */
export class TestOptions {
  readonly #runtime: Runtime;
  readonly #allCommands: () => Promise<Command[]>;
  readonly #byFolder = new Map<string, ProjectFlags>();

  constructor(runtime: Runtime, allCommands: () => Promise<Command[]>) {
    this.#runtime = runtime;
    this.#allCommands = allCommands;
  }

  async of({
    file,
    options,
  }: Pick<BeginRequest, "file" | "options">): Promise<Pick<MarkedTestOptions, "recording" | "replaying">> {
    const folder = folderOf(file);
    const project = this.#byFolder.get(folder) ?? (await this.#projectFlags(folder));
    this.#byFolder.set(folder, project);
    const own =
      Object.keys(options).length > 0
        ? (await import("../project-file.ts")).flagsInObject(options, TEST_FLAGS, "the test's options", folder)
        : NONE;
    const args = new Arguments([], [], own);
    return {
      recording: args.over(project.record).options(TEST_RECORDING_OPTIONS),
      replaying: args.over(project.replay).options(TEST_REPLAYING_OPTIONS),
    };
  }

  async #projectFlags(folder: string): Promise<ProjectFlags> {
    const path = findProjectFile(this.#runtime, folder);
    if (!path) return { record: NONE, replay: NONE };
    const [{ projectFlags }, commands] = await Promise.all([import("../project-file.ts"), this.#allCommands()]);
    const flagsFor = (name: string): FlagValues => {
      const command = commands.find((one) => one.name === name);
      return command ? projectFlags(this.#runtime.files, path, command, commands) : NONE;
    };
    return { record: flagsFor("record"), replay: flagsFor("replay") };
  }
}
