import { readEnvCommand } from "../../model/env-command.ts";
import { pathFrom } from "../../model/paths.ts";
import { rootsIn, TRUST_VARIABLES } from "../../session/trust.ts";
import { javascript } from "./javascript.ts";
import { python } from "./python.ts";
import type { WiringContext } from "./wiring.ts";

/**
 * The command to start. In `env PYTHONPATH=src python agent.py`, `env` would overwrite what loads the shim, so it is
 * given one more assignment that holds both. The program gets what it would have had if the user had exported the
 * variable. `env -i` asks for an empty environment, and gets one.
 */
export function programCommand(context: WiringContext, command = context.command): readonly string[] {
  const { programAt, changes, empties } = readEnvCommand(command);
  if (programAt === 0 || empties) return command;
  const prefixes = { ...python(context).prepend, ...javascript(context).prepend };
  const added = [...changes].flatMap(([name, own]) => {
    const prefix = Object.hasOwn(prefixes, name) ? prefixes[name] : undefined;
    if (prefix) return `${name}=${own ? prefix.value + prefix.separator + own : prefix.value}`;
    const roots = own && TRUST_VARIABLES.includes(name) && rootsIn(context.files, pathFrom(context.directory, own));
    if (!roots) return [];
    return `${name}=${context.folder.write(`${name}-${command.length}.pem`, context.proxy.certificate + roots)}`;
  });
  return [...command.slice(0, programAt), ...added, ...programCommand(context, command.slice(programAt))];
}
