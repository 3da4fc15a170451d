import process from "node:process";
import { COMMAND_MARK, FOR_COMMAND, type Unwiring } from "../model/commands.ts";

/** What the real command would have had without the recorder, and our mark. */
export function commandEnvironment(unwiring: Unwiring | undefined): Record<string, string> {
  const env = new Map<string, string>();
  for (const [name, value = ""] of Object.entries(process.env))
    if (name.startsWith(FOR_COMMAND)) env.set(name.slice(FOR_COMMAND.length), value);
  if (unwiring) unwire(env, unwiring);
  return Object.fromEntries(env.set(COMMAND_MARK, process.env[COMMAND_MARK] ?? ""));
}

function unwire(env: Map<string, string>, { set, prepend, hidden }: Unwiring): void {
  const put = (name: string, value: string | undefined): unknown =>
    value === undefined ? env.delete(name) : env.set(name, value);
  // Only a command that is given the program's own environment would have had the user's proxy settings.
  const isInherited = env.has("CODEINSTANCES_SETTINGS");
  env.delete("CODEINSTANCES_PARENT");
  for (const [name, [ours, replaced]] of Object.entries(set))
    if (env.get(name) === ours) put(name, replaced ?? undefined);
  for (const [name, { value, separator }] of Object.entries(prepend)) {
    const given = env.get(name);
    if (given?.includes(value)) put(name, given.replace(value + separator, "").replace(value, "") || undefined);
  }
  for (const [name, value] of Object.entries(hidden)) if (isInherited && !env.has(name)) env.set(name, value);
}
