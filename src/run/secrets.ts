import { encodeBase64, encodeUtf8 } from "../model/bytes.ts";
import { pathFrom } from "../model/paths.ts";
import { holdsPlaceholder } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import type { Run } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { hasFirstRules, KnownSecrets, recordedVariables } from "../modes/run-secrets.ts";
import type { Caller } from "../session/replay-session.ts";
import { readEnvFile } from "../session/secrets/env-files.ts";
import type { ReplayingSettings } from "../session/settings.ts";
import { withStoredEnvironment } from "./stored-environment.ts";

export interface SecretEnvironment {
  readonly env: Environment;
  /** The recording's secret variables that have no real value here. */
  readonly missing: readonly SecretVariable[];
  /** What differs from the recording, and so may explain a divergence. */
  readonly hints: readonly string[];
}

/** Sets the recording's secret variables to their placeholders. With `keepReal`, only those that have no value. */
export async function withPlaceholders(
  runtime: Runtime,
  run: Run,
  caller: Caller,
  keepReal: boolean,
): Promise<SecretEnvironment> {
  const { env, command, directory = runtime.processes.directory() } = caller;
  const recorded = recordedVariables(run);
  const wanted: Record<string, string> = {};
  const missing: SecretVariable[] = [];
  const hints = new Set<string>();
  for (const variable of recorded) {
    const { name, setBy, file = "" } = variable;
    const today = env[name];
    if (today && !setBy && !keepReal && !run.start.keptSecrets && !variable.unsearched) {
      const hidden = hasFirstRules(run.start) ? variable : hiddenToday(variable, today, recorded);
      if (hidden?.value !== variable.value)
        hints.add(`${name} has changed since the recording; unset it to replay with what was recorded`);
      if (hidden && (!variable.guessed || hidden.value === variable.value)) wanted[name] = valueToSet(runtime, hidden);
    }
    // The program sets these again itself. Finding them set already could make it take another path.
    const inFile = setBy === "file" ? (await readEnvFile(runtime, pathFrom(directory, file)))[name] : undefined;
    // The copy of a workspace has placeholders where today's disk has no such file.
    if (!today && inFile && holdsPlaceholder(inFile)) missing.push(variable);
    if (today || setBy === "program" || inFile) continue;
    if (setBy === "command" && !command.some((word) => word.includes(variable.value))) continue;
    missing.push(variable);
    if (setBy !== "command") wanted[name] = valueToSet(runtime, variable);
    if (setBy === "file")
      hints.add(`${file} doesn't set ${name} as it did when recorded; only its secrets are made up for`);
  }
  return { env: withStoredEnvironment(env, wanted, true, () => {}), missing, hints: [...hints] };
}

/** The environment of a replay. It holds real secrets only if some host is allowed, and so may need them. */
export async function replayEnvironment(
  runtime: Runtime,
  run: Run,
  caller: Caller,
  { allow, onWarning }: ReplayingSettings,
): Promise<SecretEnvironment> {
  const found = await withPlaceholders(runtime, run, caller, allow !== undefined);
  const missing = allow ? found.missing.map(({ name }) => name) : [];
  if (missing.length > 0) onWarning(`not set, so an allowed host may get a placeholder: ${missing.join(", ")}`);
  return found;
}

/**
 * Today's value without its secrets. A credential is as good as the recorded one whatever it holds. A guess may be
 * data, and the rest of a URL or a connection string says where requests go, so a change to those must show.
 */
function hiddenToday(
  variable: SecretVariable,
  today: string,
  recorded: readonly SecretVariable[],
): SecretVariable | undefined {
  const isCredential =
    variable.base64 ||
    variable.value === variable.placeholders[0] ||
    /^(?:[[{]|-----|(?:\w+ )?eyJ)/.test(variable.value);
  return isCredential && !variable.guessed
    ? variable
    : new KnownSecrets({ recorded }).addVariable(variable.name, today);
}

function valueToSet({ privateKeys }: Runtime, { value, keyKinds = {}, base64 }: SecretVariable): string {
  const withKeys = value.replace(
    /-----BEGIN ([A-Z ]+)-----(\s+|(?:\\+[rn])+)(\w+)/g,
    (whole, label: string, lineBreak: string, placeholder: string) => {
      const lines = Object.hasOwn(keyKinds, placeholder)
        ? privateKeys
            .make(keyKinds[placeholder] ?? "", label)
            ?.trim()
            .split(/\r?\n/)
        : undefined;
      return lines ? lines.slice(0, -1).join(lineBreak) : whole;
    },
  );
  return base64 ? encodeBase64(encodeUtf8(withKeys)) : withKeys;
}
