import { concatBytes, decodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import type { Runtime } from "../../model/runtime.ts";
import { describeEnding } from "../../model/wording.ts";
import type { LockedKey } from "./key-file.ts";
import { unarmor } from "./ssh-encoding.ts";
import { NAMESPACE } from "./sshsig.ts";

/** Each message is a path on the command line, whose length is limited. */
const MESSAGES_A_CALL = 10_000;

export interface KeyOptions {
  /** Whether ssh-keygen may have our stdin, to ask for a passphrase. */
  readonly interactive?: boolean;
}

/** Signs many messages in one call, so that a passphrase is asked for once. */
export async function signWithSshKeygen(
  runtime: Runtime,
  key: LockedKey & KeyOptions & { readonly name: string },
  messages: readonly Uint8Array[],
): Promise<Uint8Array[]> {
  const folder = runtime.files.temporaryFolder();
  try {
    const keyPath = folder.write("key", key.text);
    const paths = messages.map((message, index) => folder.write(String(index), message));
    for (let done = 0; done < paths.length; done += MESSAGES_A_CALL) {
      const args = ["-q", "-Y", "sign", "-n", NAMESPACE, "-f", keyPath, ...paths.slice(done, done + MESSAGES_A_CALL)];
      const problem = await runSshKeygen(runtime, args, key.interactive ?? false);
      if (problem === undefined) continue;
      const need =
        key.kind === "public" ? "is a public key, so an agent must hold its private half" : "has a passphrase";
      throw new CodeInstancesError("usage", `${key.name} ${need}, and ${problem.replaceAll(keyPath, key.name)}`);
    }
    return paths.map((path) => unarmor("SSH SIGNATURE", decodeUtf8(runtime.files.read(`${path}.sig`))) ?? NO_BYTES);
  } finally {
    folder.remove();
  }
}

/** What went wrong, if anything did. */
async function runSshKeygen({ processes }: Runtime, args: string[], interactive: boolean): Promise<string | undefined> {
  const output: Uint8Array[] = [];
  try {
    const { ended } = await processes.start({
      command: ["ssh-keygen", ...args],
      env: processes.environment(),
      stdin: interactive ? "inherit" : "none",
      echo: "nowhere",
      onStdio: (_, bytes) => void output.push(bytes),
    });
    const ending = await ended;
    if (ending.code === 0) return undefined;
    const said = decodeUtf8(concatBytes(output)).trim();
    // With no terminal, it prompts on stderr and reads an empty passphrase.
    if (said.startsWith("Enter passphrase")) return "there is no terminal to ask for it: add the key to an agent";
    const lastLine = said.split(/\r?\n/).at(-1);
    return `ssh-keygen couldn't sign with it: ${lastLine || describeEnding(ending)}`;
  } catch (error) {
    return `that needs OpenSSH's ssh-keygen: ${messageOf(error)}`;
  }
}
