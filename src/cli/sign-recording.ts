import { fingerprintOf } from "../format/signatures/public-key.ts";
import { signInstance } from "../format/signatures/sign-instance.ts";
import { openSigner } from "../format/signatures/signer.ts";
import { messageOf } from "../model/errors.ts";
import { badValue } from "./arguments.ts";
import type { Context } from "./command.ts";

/** Never rejects: by now the run is kept, and the exit status belongs to its program. */
export type SignRecording = (output: string, id: string | undefined, quiet: boolean) => Promise<void>;

/** Throws for a key that can't sign, so call it before the program starts. */
export async function prepareSigning(key: string, { runtime, terminal, print }: Context): Promise<SignRecording> {
  if (key === "") throw badValue("sign", "a key's file", key);
  const signer = await openSigner(runtime, key, { interactive: terminal.stdinIsTerminal });
  await signer.check();
  return async (output, id, quiet) => {
    if (id === undefined) return print.warning(`${output} isn't signed, because it is unfinished`);
    try {
      // The program could have put another run under this name.
      await signInstance(runtime, output, signer, id);
      if (!quiet) print.message(`signed ${output} with the key ${await fingerprintOf(signer.publicKey)}`);
    } catch (error) {
      print.warning(`${output} isn't signed: ${messageOf(error)}`);
    }
  };
}
