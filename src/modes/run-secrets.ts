import type { StartEvent } from "../model/events.ts";
import { holdsPlaceholder, variablePlaceholder } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { KnownSecrets } from "../redact/known-secrets.ts";
import { Redactor } from "../redact/redactor.ts";

export { KnownSecrets };

/** What the user said is secret, and what isn't. */
export interface SecretRules {
  readonly redact: readonly RegExp[];
  readonly keepEnv?: readonly string[];
  readonly keepSecrets?: boolean;
  /** The variables of the run that this one is made from. */
  readonly recorded?: readonly SecretVariable[];
  readonly firstRules?: boolean;
}

export interface Secrets {
  readonly redactor: Redactor;
  /** For the start event. */
  readonly stored: Pick<StartEvent, "variables" | "keptSecrets">;
}

/** What is secret in a run with this environment. */
export function findSecrets(runtime: Runtime, env: Environment, rules: SecretRules): Secrets {
  const { keepEnv = [], keepSecrets = false } = rules;
  const redactor = createRedactor(runtime, rules, (name) => !keepEnv.includes(name));
  addVariables(redactor.secrets, env);
  const variables = redactor.secrets
    .takeNewVariables()
    .filter(({ name }) => !/_proxy$/i.test(name))
    .map((variable) => ({ ...variable, value: redactor.patterns(variable.value) }));
  return { redactor, stored: { variables, keptSecrets: keepSecrets || undefined } };
}

/** The Redactor that makes what a program does now comparable with a recording. */
export function redactorFor(
  runtime: Runtime,
  run: Run,
  { env, command }: { readonly env: Environment; readonly command: readonly string[] },
  { redact }: SecretRules,
): Redactor {
  const recorded = recordedVariables(run);
  const names = new Set(recorded.map(({ name }) => name));
  const rules = { redact, recorded, firstRules: hasFirstRules(run.start) };
  const redactor = createRedactor(runtime, rules, (name) => names.has(name));
  addVariables(redactor.secrets, env);
  // The program is given placeholders, but may have the same values from elsewhere.
  addVariables(redactor.secrets, runtime.processes.environment());
  redactor.command(command);
  return redactor;
}

/** Whether a file's credentials were replaced by the rules of format version 1, which a replay must then follow too. */
export function hasFirstRules({ secrets, keptSecrets }: StartEvent): boolean {
  return secrets !== undefined && !keptSecrets;
}

export function wasRedacted({ secrets, variables, keptSecrets }: StartEvent): boolean {
  return (secrets ?? variables) !== undefined && !keptSecrets;
}

/** A file may come from anyone, so it gets to set only what has a placeholder in it. */
export function recordedVariables({ start, events }: Pick<Run, "start" | "events">): SecretVariable[] {
  const later = events.flatMap((event) => (event.kind === "variable" ? [event.variable] : []));
  const all = [...Object.entries(start.secrets ?? {}).map(fromVersion1), ...(start.variables ?? []), ...later];
  const byName = new Map<string, SecretVariable>();
  for (const variable of all) {
    const { name, value, placeholders } = variable;
    if (!byName.has(name) && [value, ...placeholders].every(holdsPlaceholder)) byName.set(name, variable);
  }
  return [...byName.values()];
}

/** Version 1 kept a placeholder or a URL with one. For a value that was too plain to search for, it left that place empty. */
function fromVersion1([name, stored]: [string, string]): SecretVariable {
  const value = stored.replace(/^$|^[^/]*\/\/[^:/@]*:(?=@)/, `$&${variablePlaceholder(name)}`);
  const placeholders = /^(?:[a-z][\w+.:-]*:\/\/[^:/@\s]*:(?=\w+@))?(REDACTED_\w+_)(?:@|$)/i.exec(value)?.slice(1);
  return { name, value, placeholders: placeholders ?? [""], unsearched: value !== stored };
}

function createRedactor(runtime: Runtime, rules: SecretRules, counts: (name: string) => boolean): Redactor {
  const { redact: patterns, keepSecrets, recorded, firstRules } = rules;
  const { files, codecs, privateKeys } = runtime;
  const isPath = (value: string): boolean => {
    try {
      return value.includes("/") && files.kindOf(value) !== undefined;
    } catch {
      return false;
    }
  };
  // Our own proxy's credential is another in every run, and has a rule of its own.
  const ignores = (name: string, value: string): boolean => !counts(name) || value.includes("//run:") || isPath(value);
  const secrets = new KnownSecrets({ keepSecrets, recorded, ignores, privateKeys });
  return new Redactor({ secrets, patterns, codecs, keepSecrets, firstRules });
}

/** Sorted, so that a value which two variables share gets the same name every time. */
export function addVariables(secrets: KnownSecrets, env: Environment, mayBeUnused = false): void {
  for (const name of Object.keys(env).sort()) secrets.addVariable(name, env[name] ?? "", {}, mayBeUnused);
}
