import { encodeBase64 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { ByteSource } from "../../model/files.ts";
import type { Runtime } from "../../model/runtime.ts";
import { readAnyInstance } from "../any-instance.ts";
import { encodeSeal, findSeal } from "../seal.ts";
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
  let signedId = "";
  const added = await runtime.files.extend(path, async (source) => {
    const { id, frame } = await signatureFor(source, runtime.codecs, path, signer, expectedId);
    signedId = id;
    return frame;
  });
  return { id: signedId, added };
}

/** The frame to add to a file, which is undefined if this key has signed it already. */
export async function signatureFor(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  signer: Signer,
  expectedId?: string,
): Promise<{ id: string; frame: Uint8Array | undefined }> {
  const refusal = (why: string): CodeInstancesError => new CodeInstancesError("file", `can't sign ${name}: ${why}`);
  const { id, signatures = [] } = await readAnyInstance(source, codecs, name);
  if (id === undefined) throw refusal("it is unfinished, so it has no seal");
  const seal = findSeal(source);
  if (seal?.id !== id) throw refusal("it is a JSON instance, and those are only read");
  if (id !== (expectedId ?? id)) throw refusal("another run has taken its place");
  if (signatures.some(({ publicKey }) => publicKey === encodeBase64(signer.publicKey))) return { id, frame: undefined };
  if (signatures.length >= MAX_SIGNATURES) throw refusal(`it has ${MAX_SIGNATURES} signatures, which is the limit`);
  return { id, frame: encodeSignatureFrame(await signer.sign(encodeSeal(seal.offset, id))) };
}

/** The seal that `signatureFor` is likely to sign, going by the end of the file alone. */
export async function sealToSign(source: ByteSource, name: string, signer: Signer): Promise<Uint8Array | undefined> {
  const seal = findSeal(source);
  if (!seal) return undefined;
  const keys = (await readSignatures(source, name, seal)).map(({ publicKey }) => publicKey);
  return keys.includes(encodeBase64(signer.publicKey)) ? undefined : encodeSeal(seal.offset, seal.id);
}
