import { createKey } from "../../format/signatures/create-key.ts";
import type { Command } from "../command.ts";
import { usageError } from "../parse.ts";
import { JSON_FLAG } from "../shared-flags.ts";

export const command: Command = {
  name: "keygen",
  usage: "[--name NAME] KEY",
  summary: "Make a key for signing runs",
  examples: ["keygen --name ci@example.com ~/.ssh/runs >> allowed_signers"],
  files: [0, 1],
  flags: [
    { name: "name", value: "NAME", help: "Whose key it is (default: the file's name)" },
    { name: "output", short: "o", value: "FILE", help: "Another way to give KEY" },
    JSON_FLAG,
  ],

  async run(args, { runtime, print }) {
    const path = args.file || args.text("output");
    if (!path) throw usageError(command, "keygen needs a file to write the key to");
    const { publicKey, fingerprint, allowedSigner } = await createKey(runtime.files, path, args.text("name"));
    if (args.has("json")) {
      await print.json({ file: path, public_key: publicKey, fingerprint, allowed_signer: allowedSigner });
      return 0;
    }
    print.message(`wrote the secret key ${path} and ${path}.pub (${fingerprint}); stdout has its allowed_signers line`);
    await print.result([allowedSigner]);
    return 0;
  },
};
