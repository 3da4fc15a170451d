import { encodeBase64 } from "../../model/bytes.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Runtime } from "../../model/runtime.ts";
import { encodeSeal, findSeal } from "../seal.ts";
import { readAnyInstance } from "../with-run.ts";
import { readSignatures } from "./read-signatures.ts";
import { encodeSignatureFrame, MAX_SIGNATURES } from "./signature-frame.ts";
import type { Signer } from "./signer.ts";

export interface Signing {
  readonly id: string;
  /** False if this key had signed it already. */
  readonly added: boolean;
}

/** With `expectedId`, any other run that is found under this name is refused. */
export async function signInstance(
  runtime: Runtime,
  path: string,
  signer: Signer,
  expectedId?: string,
): Promise<Signing> {
  const refusal = (why: string): CodeInstancesError => new CodeInstancesError("file", `can't sign ${path}: ${why}`);
  let signedId = "";
  const added = await runtime.files.extend(path, async (source) => {
    const { id, signatures = [] } = await readAnyInstance(source, runtime.codecs, path);
    if (id === undefined) throw refusal("it is unfinished, so it has no seal");
    const seal = findSeal(source);
    if (seal?.id !== id) throw refusal("it is a JSON instance, and those are only read");
    if (id !== (expectedId ?? id)) throw refusal("another run has taken its place");
    signedId = id;
    if (signatures.some(({ publicKey }) => publicKey === encodeBase64(signer.publicKey))) return undefined;
    if (signatures.length >= MAX_SIGNATURES) throw refusal(`it has ${MAX_SIGNATURES} signatures, which is the limit`);
    return encodeSignatureFrame(await signer.sign(encodeSeal(seal.offset, id)));
  });
  return { id: signedId, added };
}

/** The seal that `signInstance` is likely to sign, going by the end of the file alone. */
export async function sealToSign(runtime: Runtime, path: string, signer: Signer): Promise<Uint8Array | undefined> {
  try {
    const source = runtime.files.open(path);
    try {
      const seal = findSeal(source);
      if (!seal) return undefined;
      const keys = (await readSignatures(source, path, seal)).map(({ publicKey }) => publicKey);
      return keys.includes(encodeBase64(signer.publicKey)) ? undefined : encodeSeal(seal.offset, seal.id);
    } finally {
      source.close();
    }
  } catch (error) {
    // `signInstance` reports it.
    if (error instanceof CodeInstancesError) return undefined;
    throw error;
  }
}
