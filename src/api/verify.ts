import { parseAllowedSigners } from "../format/signatures/allowed-signers.ts";
import type { Trust } from "../format/signatures/trust.ts";
import { verifyFile } from "../inspect/verify.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Verification } from "../model/verification.ts";
import type { Watch } from "../model/watch.ts";
import { runtime } from "../runtime/runtime.ts";
import { CALLBACK, checkOptions, checkPath, PATH, type Rules, TEXT } from "./check.ts";
import { WATCH_RULES } from "./option-rules.ts";
import type { Path } from "./options.ts";

export interface VerifyOptions extends Watch {
  /** An `allowed_signers` file. The run is then `intact` only if one of its keys signed it. */
  readonly trust?: Path | undefined;
  /** Count only the keys that the trust file gives this name. */
  readonly signer?: string | undefined;
  /** When the key must be valid. By default, now. */
  readonly time?: Date | undefined;
  /** Told of each line of the trust file that is skipped. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

const RULES: Rules<VerifyOptions> = {
  ...WATCH_RULES,
  trust: PATH,
  signer: TEXT,
  time: ["a valid Date", (value) => value instanceof Date && !Number.isNaN(value.getTime())],
  onWarning: CALLBACK,
};

/** Checks that a run is finished and unchanged, and who signed it. Rejects for a file that is missing or foreign. */
export async function verify(file: Path, options: VerifyOptions = {}): Promise<Verification> {
  return verifier(options)(file);
}

/** @internal For many files, with the trust file read once. */
export function verifier(options: VerifyOptions): (file: Path) => Promise<Verification> {
  checkOptions(options, RULES);
  const trust = trustOf(options);
  return (file) => verifyFile(runtime, checkPath("the instance", file), trust, options);
}

function trustOf({ trust, signer, time, onWarning }: VerifyOptions): Trust | undefined {
  if (trust === undefined) {
    if (signer === undefined && time === undefined) return undefined;
    throw new CodeInstancesError("usage", `${signer === undefined ? "time" : "signer"} needs a trust file`);
  }
  const seconds = Math.floor(Number(time ?? Date.now()) / 1000);
  const path = checkPath("trust", trust);
  const { signers, warnings } = parseAllowedSigners(runtime.files.read(path), path);
  for (const warning of warnings) onWarning?.(warning);
  return { signers, time: seconds, identity: signer };
}
