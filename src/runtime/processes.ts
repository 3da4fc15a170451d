import { availableParallelism } from "node:os";
import type { Processes } from "../model/processes.ts";
import { gateSupport } from "./gate/support.ts";
import { whenOutOfDescriptors } from "./process/descriptors.ts";
import { environment } from "./process/environment.ts";
import { findMarked, killMarked } from "./process/kill-marked.ts";
import { descendsFromMarked } from "./process/process-state.ts";
import { socketOwners } from "./process/socket-owners.ts";
import { startProgram } from "./process/start-program.ts";
import { systemTimeZone } from "./process/time-zone.ts";
import { watchProcesses } from "./process/watch-processes.ts";

export const processes: Processes = {
  environment,
  directory: (): string => process.cwd(),
  processors: availableParallelism,
  descendsFromMarked,
  findMarked,
  gateSupport,
  killMarked,
  socketOwners,
  systemTimeZone,
  watch: watchProcesses,
  whenOutOfDescriptors,
  start: startProgram,
};
