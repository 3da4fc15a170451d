import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import type { StartEvent } from "../model/events.ts";
import { variablePlaceholder } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import { type Run, readWhole, stdioPieces, streamOf } from "../model/run.ts";
import { secretVariables, storedSecrets, wasSearchedFor } from "../modes/run-secrets.ts";
import type { ReplayingSettings } from "../session/settings.ts";
import type { Rerun } from "./rerun.ts";
import { withStoredEnvironment } from "./stored-environment.ts";

/** Sets the recording's secret variables to their placeholders. With `keepReal`, only those that have no value. */
export function withPlaceholders(env: Environment, start: StartEvent, keepReal: boolean): Environment {
  const wanted = storedSecrets(start).filter(([name]) => !env[name] || (!keepReal && wasSearchedFor(start, name)));
  return withStoredEnvironment(env, Object.fromEntries(wanted), true, () => {});
}

/** The environment of a replay. It holds real secrets only if some host is allowed, and so may need them. */
export function replayEnvironment(
  env: Environment,
  start: StartEvent,
  { allow, onWarning }: ReplayingSettings,
): Environment {
  const missing = allow ? missingSecrets(start, env) : [];
  if (missing.length > 0) onWarning(`not set, so an allowed host may get a placeholder: ${missing.join(", ")}`);
  return withPlaceholders(env, start, allow !== undefined);
}

/** The recording's secret variables that have no value here. */
export function missingSecrets(start: StartEvent, env: Environment): string[] {
  return storedSecrets(start).flatMap(([name]) => (env[name] ? [] : [name]));
}

/** For a program that may reach real servers: it gets real values, and placeholders only for those that are missing. */
export function withRealSecrets(rerun: Rerun, run: Run): { program: Rerun; fedInput: Uint8Array | undefined } {
  const restore = secretRestorer(rerun.env);
  const fedInput = typeof rerun.stdin === "string" ? undefined : restore.bytes(readWhole(stdioPieces(run, "stdin")));
  const program = {
    ...rerun,
    command: rerun.command.map(restore.text),
    env: withPlaceholders(rerun.env, run.start, true),
    stdin: fedInput ? streamOf([{ size: fedInput.length, read: () => fedInput }]) : rerun.stdin,
  };
  return { program, fedInput };
}

/** Puts this environment's real values where their placeholders stand in a stored command line and stdin. */
function secretRestorer(env: Environment): { text(word: string): string; bytes(stored: Uint8Array): Uint8Array } {
  const real = secretVariables(env);
  // The longest first: one placeholder can be the start of another.
  const names = [...real.keys()].sort((a, b) => b.length - a.length);
  function bytes(stored: Uint8Array): Uint8Array {
    let text = decodeLatin1(stored);
    for (const name of names) {
      const value = real.get(name);
      if (value) text = text.replaceAll(variablePlaceholder(name), () => decodeLatin1(encodeUtf8(value)));
    }
    return encodeLatin1(text);
  }
  return { bytes, text: (word) => decodeUtf8(bytes(encodeUtf8(word))) };
}
