import type { Processes } from "../model/processes.ts";
import { environment } from "./process/environment.ts";
import { startProgram } from "./process/start-program.ts";

export const processes: Processes = {
  environment,
  directory: (): string => process.cwd(),
  start: startProgram,
};
