import { pathFrom } from "../../model/paths.ts";
import type { Runtime } from "../../model/runtime.ts";
import { checkpoints } from "../../model/watch.ts";
import type { Tools } from "../../workspace/tools.ts";
import type { ProgramSettings } from "../settings.ts";

/** Stopping a job ends its program, and what that changed is still wanted. So only `stoppable` work heeds it. */
export async function toolsFor(runtime: Runtime, settings: ProgramSettings, stoppable = true): Promise<Tools> {
  const { onWarning, onFiles, onProgress, interrupted, stop = interrupted } = settings;
  const { XDG_CONFIG_HOME, HOME = "/" } = runtime.processes.environment();
  return {
    disk: await runtime.disk(),
    files: runtime.files,
    defaultExcludes: pathFrom(XDG_CONFIG_HOME || pathFrom(HOME, ".config"), "git/ignore"),
    checkpoint: checkpoints({ signal: stoppable ? stop : undefined, onProgress: onFiles ?? onProgress }),
    onWarning,
  };
}
