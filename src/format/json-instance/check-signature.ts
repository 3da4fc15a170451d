import { encodeUtf8 } from "../../model/bytes.ts";
import type { Signature } from "../../model/run.ts";
import { FieldError, type JsonField } from "../conversion/json-field.ts";

/** `content` is the id without the signatures. Throws for an Ed25519 signature that doesn't hold. */
export async function checkSignature(field: JsonField, content: string): Promise<Signature> {
  const text = (name: string): string => field.at(name).text("");
  const signature = {
    algorithm: text("alg"),
    publicKey: text("public_key"),
    signer: text("signer"),
    signedAt: text("signed_at"),
  };
  if (signature.algorithm !== "ed25519") return { ...signature, checked: false };
  if (text("content") !== content) throw new FieldError(`${field.path} was made for other content`);
  const lines = [
    "codeinstances/0 signature",
    `content ${content}`,
    `key ${signature.publicKey}`,
    `signed_at ${signature.signedAt}`,
    `signer ${signature.signer}`,
  ];
  const message = encodeUtf8(`${lines.join("\n")}\n`);
  // A line feed in a member would let the same signed text be cut up another way.
  const holds =
    !lines.some((line) => line.includes("\n")) &&
    (await verifies(field.at("public_key").base64(), field.at("signature").base64(), message));
  if (!holds) throw new FieldError(`${field.path} isn't a valid signature by its key`);
  return { ...signature, checked: true };
}

async function verifies(publicKey: Uint8Array, signature: Uint8Array, message: Uint8Array): Promise<boolean> {
  try {
    const key = await crypto.subtle.importKey("raw", new Uint8Array(publicKey), "Ed25519", false, ["verify"]);
    return await crypto.subtle.verify("Ed25519", key, new Uint8Array(signature), new Uint8Array(message));
  } catch {
    return false;
  }
}
