import { KEYGEN_OPTIONS, keygen } from "../../api/keygen.ts";
import type { Command } from "../command.ts";
import { flagsOf, JSON_FLAG } from "../flags.ts";
import { usageError } from "../parse.ts";

export const command: Command = {
  name: "keygen",
  usage: "[--name NAME] KEY",
  summary: "Make a key for signing runs",
  examples: ["keygen --name ci@example.com ~/.ssh/runs >> allowed_signers"],
  files: "[KEY]",
  flags: flagsOf(KEYGEN_OPTIONS, { "-o, --output <FILE>": "Another way to give KEY", ...JSON_FLAG }),

  async run(args, { print }) {
    const path = args.file || args.text("output");
    if (!path) throw usageError(command, "keygen needs a file to write the key to");
    const { publicKey, fingerprint, allowedSigner } = await keygen(path, args.options(KEYGEN_OPTIONS));
    if (args.has("json")) {
      await print.json({ file: path, public_key: publicKey, fingerprint, allowed_signer: allowedSigner });
      return 0;
    }
    print.message(`wrote the secret key ${path} and ${path}.pub (${fingerprint}); stdout has its allowed_signers line`);
    await print.result([allowedSigner]);
    return 0;
  },
};
