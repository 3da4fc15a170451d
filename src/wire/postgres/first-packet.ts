// A connection's first packet has no type byte: a 32-bit length, then a protocol version or the code of a request.
import { concatBytes } from "../../model/bytes.ts";
import { FieldReader, int32 } from "./fields.ts";
import { int32At } from "./messages.ts";

export interface StartUpPacket {
  readonly kind: "start-up";
  readonly bytes: Uint8Array;
  /** The minor version of protocol 3 that the client asks for. */
  readonly minorVersion: number;
  /** `user`, `database`, and settings for the session. */
  readonly parameters: ReadonlyMap<string, string>;
}

export interface CancelPacket {
  readonly kind: "cancel";
  readonly bytes: Uint8Array;
  /** The process id and the secret, as in the body of BackendKeyData. */
  readonly key: Uint8Array;
}

export type FirstPacket = StartUpPacket | CancelPacket;

/** The server's own limit. */
const MAX_PACKET_BYTES = 10_004;
const CANCEL_CODE = (1234 << 16) | 5678;

/** Undefined if the bytes begin neither a StartupMessage nor a CancelRequest. */
export function parseFirstPacket(input: Uint8Array): FirstPacket | "incomplete" | undefined {
  if (input.subarray(0, 2).some((byte) => byte !== 0)) return undefined;
  if (input.length < 8) return "incomplete";
  const [length, code] = [int32At(input, 0), int32At(input, 4)];
  if (length < 9 || length > MAX_PACKET_BYTES || (code >> 16 !== 3 && code !== CANCEL_CODE)) return undefined;
  if (input.length < length) return "incomplete";
  const bytes = input.subarray(0, length);
  if (code === CANCEL_CODE) return { kind: "cancel", bytes, key: bytes.subarray(8) };
  const [fields, parameters] = [new FieldReader(bytes, 8), new Map<string, string>()];
  for (let name = fields.string(); name !== ""; name = fields.string()) parameters.set(name, fields.string());
  return fields.isWhole ? { kind: "start-up", bytes, minorVersion: code & 0xffff, parameters } : undefined;
}

const [SSL_CODE, GSS_CODE] = [(1234 << 16) | 5679, (1234 << 16) | 5680];
export const ENCRYPTION_REQUEST_BYTES = 8;

/** Which of an SSLRequest and a GSSENCRequest the bytes begin with, if either. */
export function encryptionAskedIn(input: Uint8Array): "tls" | "gss" | undefined {
  if (input.length < ENCRYPTION_REQUEST_BYTES || int32At(input, 0) !== ENCRYPTION_REQUEST_BYTES) return undefined;
  const code = int32At(input, 4);
  return code === SSL_CODE ? "tls" : code === GSS_CODE ? "gss" : undefined;
}

export function cancelPacket(key: Uint8Array): Uint8Array {
  return concatBytes([int32(8 + key.length), int32(CANCEL_CODE), key]);
}
