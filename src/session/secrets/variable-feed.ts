import { concatBytes, decodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import type { GrowingFile, TemporaryFolder } from "../../model/files.ts";
import { pathFrom } from "../../model/paths.ts";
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
  #log: GrowingFile | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #unfinished = NO_BYTES;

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
    this.#log = runtime.files.follow(folder.write(LOG, ""), { wipes: true, whenLarge: "replace" });
    this.#timer = setInterval(() => this.#drain(), POLL_MS);
  }

  close(): void {
    clearInterval(this.#timer);
    this.#drain();
    this.#log?.close();
    this.#log = undefined;
  }

  #drain(): void {
    for (let added = this.#log?.read(); added?.length; added = this.#log?.read()) {
      const bytes = concatBytes([this.#unfinished, added]);
      const end = bytes.lastIndexOf(0) + 1;
      this.#unfinished = bytes.subarray(end);
      for (const entry of decodeUtf8(bytes.subarray(0, end)).split("\0")) {
        const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
        if (name) this.#add(name, value, { setBy: "program" });
      }
    }
  }

  #add(name: string, value: string, origin: Pick<SecretVariable, "setBy" | "file">): void {
    // The program may never read a file, so its variables wait until they are seen in use.
    for (const learner of this.#learners) learner.addVariable(name, value, origin, origin.setBy === "file");
  }
}
