import * as v from "valibot";
import { parseSshTime } from "../format/signatures/ssh-time.ts";
import type { Trust } from "../format/signatures/trust.ts";
import { verifyFile } from "../inspect/verify.ts";
import { OptionError } from "../model/errors.ts";
import type { Verification } from "../model/verification.ts";
import { runtime } from "../runtime/runtime.ts";
import type { FileBatch } from "./batch.ts";
import { type Given, type OptionType, optional, type Resolved, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, PATH, type Path, readWith, TEXT } from "./options/types.ts";

/** Its flag takes a time as ssh-keygen does, with or without the dashes and colons of ISO 8601. */
const VALID_AT: OptionType<Date> = {
  wanted: "a valid Date",
  schema: v.date(),
  fromText: readWith("a time such as 2026-03-01 or 2026-03-01T14:30Z", (text) => {
    const seconds = parseSshTime(
      text.replace(/^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d):(\d\d)(?::(\d\d))?)?/i, "$1$2$3$4$5$6"),
    );
    return seconds === undefined ? undefined : new Date(seconds * 1000);
  }),
};

export const VERIFY_OPTIONS = optionTable(
  {
    /** An `allowed_signers` file. The run is then `intact` only if one of its keys signed it. */
    trust: optional(PATH, { "--trust <FILE>": "Fail unless a key in this allowed_signers file signed the run" }),
    /** Count only the keys that the trust file gives this name. */
    signer: optional(TEXT, { "--signer <NAME>": "Count only the keys that the trust file gives this name" }),
    /** When the key must be valid. By default, now. */
    time: optional(VALID_AT, { "--verify-time <DATE>": "When the key must be valid (default: now)" }),
  },
  ...READING,
  "onWarning",
);

export interface VerifyOptions extends Given<typeof VERIFY_OPTIONS> {}

/** Checks that a run is finished and unchanged, and who signed it. Rejects for a file that is missing or foreign. */
export async function verify(file: Path, options: VerifyOptions = {}): Promise<Verification> {
  return (await verifier(options))(file);
}

/** @internal For many files, with the trust file read once. */
export async function verifier(
  options: VerifyOptions,
): Promise<(file: Path, batch?: FileBatch) => Promise<Verification>> {
  const settings = resolveOptions(VERIFY_OPTIONS, options);
  const trust = await trustOf(settings);
  return (file, batch) => verifyFile(runtime, instancePath(file), trust, batch?.reading ?? settings);
}

async function trustOf({
  trust,
  signer,
  time,
  onWarning,
}: Resolved<typeof VERIFY_OPTIONS>): Promise<Trust | undefined> {
  if (trust === undefined) {
    if (signer === undefined && time === undefined) return undefined;
    const [option, problem] = [signer === undefined ? "time" : "signer", "needs a trust file"];
    throw new OptionError(option, problem, ({ name, toGive }) => `${name(option)} ${problem}: give ${toGive("trust")}`);
  }
  const { parseAllowedSigners } = await import("../format/signatures/allowed-signers.ts");
  const { signers, warnings } = parseAllowedSigners(runtime.files.read(trust), trust);
  for (const warning of warnings) onWarning(warning);
  return { signers, time: Math.floor(Number(time ?? Date.now()) / 1000), identity: signer };
}
