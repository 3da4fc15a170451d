import { fingerprintOf } from "../../format/signatures/public-key.ts";
import { type Signing, sealToSign, signInstance } from "../../format/signatures/sign-instance.ts";
import { openSigner } from "../../format/signatures/signer.ts";
import { Batch } from "../batch.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "sign",
  usage: "--key KEY PATH...",
  summary: "Add your signature to runs",
  examples: ["sign --key ~/.ssh/id_ed25519 runs"],
  files: [1, Number.POSITIVE_INFINITY],
  flags: [
    { name: "key", short: "k", value: "FILE", help: "An Ed25519 OpenSSH key, or the public key of one in an agent" },
    JSON_FLAG,
  ],

  async run(args, context) {
    const { runtime, terminal, print } = context;
    const key = args.text("key");
    if (!key) throw usageError(command, "sign needs a key: give --key KEY");
    const signer = await openSigner(runtime, key, { interactive: terminal.stdinIsTerminal });
    const batch = new Batch(args.files, context);
    const seals: Uint8Array[] = [];
    for await (const seal of batch.each((file) => sealToSign(runtime, file, signer))) if (seal) seals.push(seal);
    await signer.prepare(seals);

    const fingerprint = await fingerprintOf(signer.publicKey);
    const runs: (Signing & { file: string })[] = [];
    for await (const run of batch.each(async (file) => ({ file, ...(await signInstance(runtime, file, signer)) }))) {
      runs.push(run);
      if (!args.has("json"))
        await print.result([`${run.file}: ${run.added ? "" : "already "}signed with the key ${fingerprint}`]);
    }
    if (args.has("json")) await print.json({ fingerprint, runs, errors: batch.errors });
    return batch.errors.length > 0 ? 2 : 0;
  },
};
