import { type VerifyOptions, verifier } from "../../api/verify.ts";
import { parseSshTime } from "../../format/signatures/ssh-time.ts";
import type { Verification, VerifiedSignature } from "../../model/verification.ts";
import { type Arguments, badValue } from "../arguments.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";
import { JSON_FLAG } from "../shared-flags.ts";

type Verified = Verification & { readonly file: string };

export const command: Command = {
  name: "verify",
  usage: "[--trust FILE] PATH...",
  summary: "Check that runs are finished and unchanged, and who signed them",
  examples: ["verify runs", "verify --trust allowed_signers runs/task-1841.instance"],
  files: [1, Number.POSITIVE_INFINITY],
  flags: [
    { name: "trust", value: "FILE", help: "Fail unless a key in this allowed_signers file signed the run" },
    { name: "signer", value: "NAME", help: "Count only the keys that the trust file gives this name" },
    { name: "verify-time", value: "DATE", help: "When the key must be valid (default: now)" },
    JSON_FLAG,
  ],

  async run(args, context) {
    const { print } = context;
    const verify = verifier({ ...trustOptions(args), onWarning: (message) => print.warning(message) });
    const batch = new Batch(args.files, context);
    const runs: Verified[] = [];
    for await (const run of batch.each(async (file) => ({ file, ...(await verify(file)) }))) {
      runs.push(run);
      const lines = run.signatures.map(signatureLine);
      if (run.message) print.message(run.message, ...lines);
      else if (!args.has("json")) await print.result([`${run.file}: intact, ${run.id}`, ...lines]);
    }
    const failed = runs.filter(({ status }) => status !== "intact").length + batch.errors.length;
    if (args.has("json")) await print.json({ runs: runs.map(runJson), errors: batch.errors });
    else if (failed > 0 && batch.paths.length > 1)
      print.message(`${failed} of ${runs.length + batch.errors.length} failed the check`);
    return batch.errors.length > 0 ? 2 : Math.min(failed, 1);
  },
};

function trustOptions(args: Arguments): VerifyOptions {
  const [path, identity, date] = [args.text("trust"), args.text("signer"), args.text("verify-time")];
  if (path === undefined) {
    if (identity === undefined && date === undefined) return {};
    throw usageError(command, `--${identity === undefined ? "verify-time" : "signer"} needs --trust FILE`);
  }
  if (path === "") throw badValue("trust", "a file name", path);
  const digits = date?.replace(/^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d):(\d\d)(?::(\d\d))?)?/i, "$1$2$3$4$5$6");
  const time = digits === undefined ? Math.floor(Date.now() / 1000) : parseSshTime(digits);
  if (time === undefined) throw badValue("verify-time", "a time such as 2026-03-01 or 2026-03-01T14:30Z", date ?? "");
  return { trust: path, signer: identity, time: new Date(time * 1000) };
}

function signatureLine({ algorithm, publicKey, signer, signedAt, key, judgement }: VerifiedSignature): string {
  if (!key) return `  a signature wasn't checked: its algorithm, ${JSON.stringify(algorithm)}, is unknown`;
  // A JSON instance's signer knows its key in base64, and claims a time and a name.
  const claims = `${publicKey} at ${signedAt}${signer && `, as ${JSON.stringify(signer)}`}`;
  const named = signedAt || signer ? claims : key.fingerprint;
  if (!judgement) return `  signed with the key ${named}; give --trust to check whose it is`;
  if (judgement.trusted) return `  signed by ${judgement.principals}, trusted, with the key ${named}`;
  return `  signed with the key ${named}, not trusted: ${judgement.reason}`;
}

function runJson({ file, status, id, message, signatures }: Verified): unknown {
  return {
    file,
    status,
    id: id ?? null,
    message,
    signatures: signatures.map(({ algorithm, checked, key, judgement, signer, signedAt }) => ({
      algorithm,
      checked,
      public_key: key?.text,
      fingerprint: key?.fingerprint,
      ...judgement,
      claimed_signer: signer || undefined,
      claimed_time: signedAt || undefined,
    })),
  };
}
