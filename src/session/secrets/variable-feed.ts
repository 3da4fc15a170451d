import type { TemporaryFolder } from "../../model/files.ts";
import { pathFrom } from "../../model/paths.ts";
import { RecordReader } from "../../model/record-reader.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { SecretVariable } from "../../model/secret-variable.ts";
import type { KnownSecrets } from "../../modes/run-secrets.ts";
import { likelyEnvFiles, readEnvFile } from "./env-files.ts";

/** Shims append `NAME=value` and a NUL to this file for each variable that they see: see docs/shim-protocol.md. */
const LOG = "variables";
/** It holds secrets, so it is read and wiped even while the run is quiet. */
const POLL_MS = 250;

/** Tells a session's redactors of the variables that its processes get after the start. */
export class VariableFeed {
  readonly #learners: readonly KnownSecrets[];
  #log: RecordReader | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;

  constructor(...learners: KnownSecrets[]) {
    this.#learners = learners;
    for (const learner of learners) learner.catchUp = (): void => this.#drain();
  }

  /** Call before the program starts. */
  async open(runtime: Runtime, folder: TemporaryFolder, directory: string, command: readonly string[]): Promise<void> {
    for (const file of likelyEnvFiles(runtime, directory, command)) {
      const variables = await readEnvFile(runtime, pathFrom(directory, file));
      for (const [name, value] of Object.entries(variables)) this.#add(name, value, { setBy: "file", file });
    }
    this.#log = new RecordReader(
      runtime.files.follow(folder.write(LOG, ""), { wipes: true, whenLarge: "replace" }),
      "\0",
    );
    this.#timer = setInterval(() => this.#drain(), POLL_MS);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#drain();
    this.#log?.close();
    this.#log = undefined;
  }

  #drain(): void {
    for (const entry of this.#log?.texts() ?? []) {
      const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
      if (name) this.#add(name, value, { setBy: "program" });
    }
  }

  #add(name: string, value: string, origin: Pick<SecretVariable, "setBy" | "file">): void {
    // The program may never read a file, so its variables wait until they are seen in use.
    for (const learner of this.#learners) learner.addVariable(name, value, origin, origin.setBy === "file");
  }
}
