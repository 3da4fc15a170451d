import type { StartEvent } from "../model/events.ts";
import { variablePlaceholder } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";
import { createRedactor, type Redactor } from "../redact/redactor.ts";
import { looksSecret } from "../redact/secret-names.ts";
import { isDistinctive, secretVariables, urlPassword, withUrlPassword } from "../redact/secret-variables.ts";

export { secretVariables };

/** What is stored for a value that was too plain to search for: nothing, or its URL with no password. */
const UNSEARCHED = /^$|^[^/]*\/\/[^:/@]*:(?=@)/;

/** What the user said is secret, and what isn't. */
export interface SecretRules {
  readonly redact: readonly RegExp[];
  readonly keepEnv?: readonly string[];
  readonly keepSecrets?: boolean;
}

export interface Secrets {
  readonly redactor: Redactor;
  /** For the start event. */
  readonly stored: Pick<StartEvent, "secrets" | "keptSecrets">;
}

/** What is secret in a run with this environment. */
export function findSecrets({ files, codecs }: Runtime, env: Environment, rules: SecretRules): Secrets {
  const { keepEnv = [], keepSecrets = false, redact } = rules;
  const isPath = (value: string): boolean => {
    try {
      return value.includes("/") && files.kindOf(value) !== undefined;
    } catch {
      return false;
    }
  };
  const variables = secretVariables(env, isPath);
  for (const name of keepEnv) variables.delete(name);
  const redactor = createRedactor({ variables, patterns: redact, codecs, keepSecrets });
  const secrets: Record<string, string> = {};
  const standIns = new Map<string, string>();
  for (const [name, secret] of variables) {
    // In a fork that has no key, the value is the parent's placeholder, which may be another variable's.
    if (!standIns.has(secret))
      standIns.set(secret, isPlaceholder(secret) ? secret : isDistinctive(secret) ? variablePlaceholder(name) : "");
    const [value = "", placeholder = ""] = [env[name], standIns.get(secret)];
    if (/_proxy$/i.test(name)) continue;
    // A URL's query may hold more credentials.
    secrets[name] = urlPassword(value) ? redactor.url(withUrlPassword(value, placeholder), "received") : placeholder;
  }
  return { redactor, stored: { secrets, keptSecrets: keepSecrets || undefined } };
}

/** The Redactor that makes what a program does now comparable with a recording. */
export function redactorFor(
  runtime: Runtime,
  start: StartEvent,
  { env, command }: { readonly env: Environment; readonly command: readonly string[] },
  { redact }: SecretRules,
): Redactor {
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => Object.hasOwn(start.secrets ?? {}, name)));
  const { redactor } = findSecrets(runtime, own, { redact });
  redactor.learnFrom(command);
  return redactor;
}

/** A file may come from anyone, so it gets to set only what a recording would have stored. */
export function storedSecrets({ secrets = {} }: StartEvent): [string, string][] {
  return Object.entries(secrets)
    .map(([name, value]): [string, string] => [name, value.replace(UNSEARCHED, `$&${variablePlaceholder(name)}`)])
    .filter(([name, value]) => isPlaceholder(urlPassword(value)) || (looksSecret(name) && isPlaceholder(value)));
}

/** If not, the recording holds the variable's value wherever the program put it. */
export function wasSearchedFor({ secrets = {}, keptSecrets }: StartEvent, name: string): boolean {
  return !keptSecrets && !UNSEARCHED.test(secrets[name] ?? "");
}

function isPlaceholder(value = ""): boolean {
  return /^REDACTED_\w+_$/.test(value);
}
