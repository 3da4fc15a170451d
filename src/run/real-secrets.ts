import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import type { Environment } from "../model/processes.ts";
import { type Run, readWhole, stdioPieces, streamOf } from "../model/run.ts";
import { literalPattern } from "../model/strings.ts";
import { addVariables, KnownSecrets, recordedVariables } from "../modes/run-secrets.ts";
import type { Rerun } from "./rerun.ts";

/** For a program that may reach real servers: its command line and stdin get the real values of their placeholders. */
export function withRealSecrets(rerun: Rerun, run: Run): { program: Rerun; fedInput: Uint8Array | undefined } {
  const restore = restorer(rerun.env, run);
  const fedInput = typeof rerun.stdin === "string" ? undefined : restore(readWhole(stdioPieces(run, "stdin")));
  const program = {
    ...rerun,
    command: rerun.command.map((word) => decodeUtf8(restore(encodeUtf8(word)))),
    stdin: fedInput ? streamOf([{ size: fedInput.length, read: () => fedInput }]) : rerun.stdin,
  };
  return { program, fedInput };
}

function restorer(env: Environment, run: Run): (stored: Uint8Array) => Uint8Array {
  const recorded = recordedVariables(run);
  const real = new Map<string, string>();
  // A command that a report has suggested holds the placeholders of today's values, which may have other shapes.
  for (const secrets of [new KnownSecrets(), new KnownSecrets({ recorded })]) {
    addVariables(secrets, env);
    for (const [secret, placeholder] of secrets.byValue) real.set(placeholder, secret);
  }
  // A JWT's signature is good only with its own claims.
  for (const { name, value, guessed } of recorded)
    if (env[name] && !guessed && value.startsWith("eyJ")) real.set(value, env[name]);
  if (real.size === 0) return (stored) => stored;
  // The longest first: one placeholder can be the start of another.
  const anyOf = [...real.keys()].sort((a, b) => b.length - a.length).map(literalPattern);
  const pattern = new RegExp(`(${anyOf.join("|")})(?:-\\d{1,3}-[\\da-f]{2}-)?`, "g");
  const restore = (whole: string, placeholder: string): string =>
    decodeLatin1(encodeUtf8(real.get(placeholder) ?? whole));
  return (stored) => encodeLatin1(decodeLatin1(stored).replace(pattern, restore));
}
