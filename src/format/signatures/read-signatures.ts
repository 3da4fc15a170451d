import { encodeBase64 } from "../../model/bytes.ts";
import type { ByteSource } from "../../model/files.ts";
import type { Signature } from "../../model/run.ts";
import { counted } from "../../model/wording.ts";
import { damage } from "../damage.ts";
import { encodeSeal, SEAL_SIZE, type Seal } from "../seal.ts";
import { MAX_SIGNATURES, SIGNATURE_FRAME_SIZE, sshsigIn } from "./signature-frame.ts";
import { signerOf } from "./sshsig.ts";

/** Throws unless all that follows the seal is valid signatures of it. */
export async function readSignatures(source: ByteSource, name: string, seal: Seal): Promise<Signature[]> {
  const signatures: Signature[] = [];
  for (let offset = seal.offset + SEAL_SIZE; offset < source.size; offset += SIGNATURE_FRAME_SIZE) {
    const sshsig = sshsigIn(source.read(offset, SIGNATURE_FRAME_SIZE));
    if (!sshsig) throw damage(name, `it has ${counted(source.size - offset, "stray byte")} after its seal`);
    if (signatures.length === MAX_SIGNATURES) throw damage(name, `it has more than ${MAX_SIGNATURES} signatures`);
    const key = await signerOf(sshsig, encodeSeal(seal.offset, seal.id));
    if (!key) throw damage(name, `the signature at byte ${offset} isn't a valid signature of this run`);
    signatures.push({ algorithm: "ed25519", publicKey: encodeBase64(key), signer: "", signedAt: "", checked: true });
  }
  return signatures;
}
