import { instancesIn } from "../../inspect/find-instances.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import { folderOf } from "../../model/paths.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import { withRun } from "../../store/open-run.ts";
import { withPlaceholders } from "../secrets.ts";
import { instancesFolderOf } from "./test-files.ts";

/**
 * Placeholders for the secret variables that the tests in these files and folders were recorded with, and that aren't
 * set now. A client that is built at import wants its key before any test begins.
 */
export async function missingVariables(runtime: Runtime, paths: readonly string[]): Promise<Environment> {
  const { files, processes } = runtime;
  const folders = paths
    .map((path) => (files.kindOf(path) === "folder" ? path : instancesFolderOf(path)))
    .filter((folder) => files.kindOf(folder) === "folder");
  const given = processes.environment();
  let env = given;
  for (const instance of instancesIn(files, folders, () => {})) {
    if (!folderOf(instance).endsWith(instancesFolderOf(""))) continue;
    try {
      env = (await withRun(runtime, instance, (run) => withPlaceholders(runtime, run, { env, command: [] }, true))).env;
    } catch (error) {
      // The file's own test will say what is wrong with it.
      if (!(error instanceof CodeInstancesError)) throw error;
    }
  }
  return Object.fromEntries(Object.entries(env).filter(([name, value]) => given[name] !== value));
}
