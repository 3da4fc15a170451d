import { VERIFY_OPTIONS, verifier } from "../../api/verify.ts";
import type { Verification, VerifiedSignature } from "../../model/verification.ts";
import { batchOf, errorsJson, exitCodeAfter } from "../batch.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";

type Verified = Verification & { readonly file: string };

export const command: Command = {
  name: "verify",
  usage: "[--trust FILE] PATH...",
  summary: "Check that runs are finished and unchanged, and who signed them",
  examples: ["verify runs", "verify --trust allowed_signers runs/task-1841.instance"],
  files: "<...PATH>",
  flags: flagsOf(VERIFY_OPTIONS, JSON_FLAG),

  async run(args, { print }) {
    const verify = await verifier(args.options(VERIFY_OPTIONS, { onWarning: print.warning }));
    const batch = await batchOf(args, print);
    const runs: Verified[] = [];
    for await (const run of batch.each(async (file) => ({ file, ...(await verify(file, batch)) }))) {
      runs.push(run);
      const lines = run.signatures.map(signatureLine);
      if (run.message) print.message(run.message, ...lines);
      else if (!args.has("json")) await print.result([`${run.file}: intact, ${run.id}`, ...lines]);
    }
    const failed = runs.filter(({ status }) => status !== "intact").length + batch.errors.length;
    if (args.has("json")) await print.json({ runs: runs.map(runJson), errors: errorsJson(batch.errors) });
    else if (failed > 0 && batch.files.length > 1)
      print.message(`${failed} of ${runs.length + batch.errors.length} failed the check`);
    return exitCodeAfter(batch.errors) || Math.min(failed, 1);
  },
};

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
