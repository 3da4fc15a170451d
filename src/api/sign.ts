import type { Signing } from "../format/signatures/sign-instance.ts";
import type { Signer } from "../format/signatures/signer.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import { runtime } from "../runtime/runtime.ts";
import { isEncrypted, withSource } from "../store/open-run.ts";
import { mayBeStoredRun } from "../store/reading.ts";
import { FileBatch, type Paths } from "./batch.ts";
import { defaulted, type Given, optional, type Resolved, required, resolveOptions } from "./options/option.ts";
import { BATCHING, optionTable } from "./options/shared.ts";
import { BOOLEAN, callback, PATH } from "./options/types.ts";

export interface SignedRun {
  readonly file: string;
  readonly id: string;
  /** False if this key had signed it already. */
  readonly added: boolean;
}

export interface SignedRuns {
  /** The key's, as `ssh-keygen -l` prints it. */
  readonly fingerprint: string;
  readonly runs: readonly SignedRun[];
  /** A run that is unfinished or damaged is among these, and is left as it is. */
  readonly errors: readonly FileError[];
}

export const SIGN_OPTIONS = optionTable(
  {
    /** An Ed25519 OpenSSH key, or the public key of one in an agent. */
    key: required(PATH, { "-k, --key <FILE>": "An Ed25519 OpenSSH key, or the public key of one in an agent" }),
    /** Let ssh-keygen have this process's stdin, to ask for the key's passphrase. */
    interactive: defaulted(BOOLEAN, false),
    /** Told of each run once it is signed. */
    onResult: optional(callback<[run: SignedRun, fingerprint: string]>()),
  },
  ...BATCHING,
);

export interface SignOptions extends Given<typeof SIGN_OPTIONS> {}

/** Adds a signature to each run in some files and folders. */
export async function sign(paths: Paths, options: SignOptions): Promise<SignedRuns> {
  const settings = resolveOptions(SIGN_OPTIONS, options);
  const { signer, fingerprint } = await openKey(settings);
  // Unlike a job that only reads, this one never takes the current folder unasked.
  const batch = await FileBatch.of(paths ?? [], settings);
  const { sealToSign, signatureFor, signInstance } = await import("../format/signatures/sign-instance.ts");
  // All are signed in one go, so that a passphrase is asked for once.
  const seals: Uint8Array[] = [];
  // A file that can't be read is reported when it is to be signed.
  const sealOf = (file: string): Promise<Uint8Array | undefined> =>
    withSource(runtime, file, (source) => sealToSign(source, file, signer), batch.reading).catch((error: unknown) =>
      error instanceof CodeInstancesError ? undefined : Promise.reject(error),
    );
  async function signOne(file: string): Promise<Signing> {
    const found = mayBeStoredRun(runtime.files, file) && (await (await batch.stores()).locate(file));
    if (!found) return signInstance(runtime, refuseIfEncrypted(file), signer);
    const { id, frame } = await withSource(
      runtime,
      file,
      (source) => signatureFor(source, runtime.codecs, file, signer),
      batch.reading,
    );
    const { hash, signatures } = await found.store.find(found.prefix);
    if (frame) await found.store.addSignatures(hash, frame, signatures);
    return { id, added: frame !== undefined };
  }
  for await (const seal of batch.each((file) => sealOf(file))) if (seal) seals.push(seal);
  await signer.prepare(seals);

  const runs: SignedRun[] = [];
  for await (const run of batch.each(async (file) => ({ file, ...(await signOne(file)) }))) {
    runs.push(run);
    settings.onResult?.(run, fingerprint);
  }
  return { fingerprint, runs, errors: batch.errors };
}

/**
 * @internal For a run that is yet to be recorded: rejects now if the key can't sign. The function that it gives signs a
 * file only if that still holds the run with this id, and resolves to the key's fingerprint.
 */
export async function prepareToSign(options: SignOptions): Promise<(file: string, id: string) => Promise<string>> {
  const { signer, fingerprint } = await openKey(resolveOptions(SIGN_OPTIONS, options));
  await signer.check();
  const { signInstance } = await import("../format/signatures/sign-instance.ts");
  return async (file, id) => {
    await signInstance(runtime, file, signer, id);
    return fingerprint;
  };
}

async function openKey({
  key,
  interactive,
}: Resolved<typeof SIGN_OPTIONS>): Promise<{ signer: Signer; fingerprint: string }> {
  const [{ openSigner }, { fingerprintOf }] = await Promise.all([
    import("../format/signatures/signer.ts"),
    import("../format/signatures/public-key.ts"),
  ]);
  const signer = await openSigner(runtime, key, { interactive });
  return { signer, fingerprint: await fingerprintOf(signer.publicKey) };
}

function refuseIfEncrypted(file: string): string {
  const source = runtime.files.open(file);
  try {
    if (!isEncrypted(source)) return file;
  } finally {
    source.close();
  }
  throw new CodeInstancesError("file", `can't sign ${file}: it is encrypted; sign it beforehand, or in a store`);
}
