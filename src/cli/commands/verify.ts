import { verify } from "../../inspect/verify.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Signature } from "../../model/run.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  name: "verify",
  usage: "FILE...",
  summary: "Check that runs are finished and unchanged",
  examples: ["verify runs/*.instance"],
  files: [1, Number.POSITIVE_INFINITY],
  flags: [],

  async run(args, { runtime, print }) {
    let worst = 0;
    for (const path of args.files) {
      try {
        const verification = await verify(runtime, path);
        if (verification.status === "intact") {
          await print.result([`${path}: intact, ${verification.id}`, ...verification.signatures.map(signatureLine)]);
        } else {
          print.message(verification.message);
          worst = Math.max(worst, 1);
        }
      } catch (error) {
        if (!(error instanceof CodeInstancesError)) throw error;
        print.message(error.message);
        worst = 2;
      }
    }
    return worst;
  },
};

function signatureLine({ algorithm, publicKey, signer, signedAt, checked }: Signature): string {
  if (!checked) return `  a signature wasn't checked: its algorithm, ${JSON.stringify(algorithm)}, is unknown`;
  return `  signed with the key ${publicKey} at ${signedAt}${signer && `, as ${JSON.stringify(signer)}`}`;
}
