import { encodeBase64, encodeUtf8 } from "../../model/bytes.ts";
import type { Signature } from "../../model/run.ts";
import { FieldError, type JsonField } from "../conversion/json-field.ts";
import { verifyEd25519 } from "../signatures/ed25519.ts";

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
  const key = field.at("public_key").base64();
  // A line feed in a member would let the same signed text be cut up another way.
  const holds =
    !lines.some((line) => line.includes("\n")) && (await verifyEd25519(key, field.at("signature").base64(), message));
  if (!holds) throw new FieldError(`${field.path} isn't a valid signature by its key`);
  return { ...signature, publicKey: encodeBase64(key), checked: true };
}
