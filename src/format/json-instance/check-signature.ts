import { encodeBase64, encodeUtf8 } from "../../model/bytes.ts";
import type { Signature } from "../../model/run.ts";
import { base64, FieldError, parseAt } from "../conversion/json-schemas.ts";
import { verifyEd25519 } from "../signatures/ed25519.ts";
import type { JsonSignature } from "./instance-schema.ts";

/** `content` is the id without the signatures. Throws for an Ed25519 signature that doesn't hold. */
export async function checkSignature(saved: JsonSignature, place: string, content: string): Promise<Signature> {
  const signature = {
    algorithm: saved.alg,
    publicKey: saved.public_key,
    signer: saved.signer,
    signedAt: saved.signed_at,
  };
  if (signature.algorithm !== "ed25519") return { ...signature, checked: false };
  if (saved.content !== content) throw new FieldError(`${place} was made for other content`);
  const lines = [
    "codeinstances/0 signature",
    `content ${content}`,
    `key ${signature.publicKey}`,
    `signed_at ${signature.signedAt}`,
    `signer ${signature.signer}`,
  ];
  const message = encodeUtf8(`${lines.join("\n")}\n`);
  const key = parseAt(`${place}.public_key`, base64, saved.public_key);
  const proof = parseAt(`${place}.signature`, base64, saved.signature);
  // A line feed in a member would let the same signed text be cut up another way.
  const holds = !lines.some((line) => line.includes("\n")) && (await verifyEd25519(key, proof, message));
  if (!holds) throw new FieldError(`${place} isn't a valid signature by its key`);
  return { ...signature, publicKey: encodeBase64(key), checked: true };
}
