import { encodeBase64, equalBytes } from "../../model/bytes.ts";
import { KEY_SIZE } from "./ed25519.ts";
import { fromBase64, SshReader, sshStrings } from "./ssh-encoding.ts";

export const KEY_TYPE = "ssh-ed25519";

export interface PublicKey {
  readonly type: string;
  /** Undefined for any type but Ed25519. */
  readonly bytes: Uint8Array | undefined;
}

export function encodePublicKey(bytes: Uint8Array): Uint8Array {
  return sshStrings(KEY_TYPE, bytes);
}

export function decodePublicKey(blob: Uint8Array): PublicKey | undefined {
  const reader = new SshReader(blob);
  const [type, bytes] = [reader.text(), reader.string()];
  if (reader.overran || !/^[\w@.-]{1,64}$/.test(type)) return undefined;
  if (type !== KEY_TYPE) return { type, bytes: undefined };
  return bytes.length === KEY_SIZE && equalBytes(blob, encodePublicKey(bytes)) ? { type, bytes } : undefined;
}

/** As a `.pub` file has it, without the comment. */
export function formatPublicKey(bytes: Uint8Array): string {
  return `${KEY_TYPE} ${encodeBase64(encodePublicKey(bytes))}`;
}

/** Reads the `TYPE BASE64` that the text starts with. */
export function parsePublicKey(text: string): PublicKey | undefined {
  const [type, base64 = ""] = text.trimStart().split(/\s+/, 2);
  const blob = fromBase64(base64);
  const key = blob && decodePublicKey(blob);
  return key?.type === type ? key : undefined;
}

/** As `ssh-keygen -l` prints it. */
export async function fingerprintOf(bytes: Uint8Array): Promise<string> {
  const hash = await crypto.subtle.digest("SHA-256", new Uint8Array(encodePublicKey(bytes)));
  return `SHA256:${encodeBase64(new Uint8Array(hash)).replace(/=+$/, "")}`;
}
