import { decodeLatin1 } from "../../model/bytes.ts";
import { fieldsOf, int32, message } from "./fields.ts";
import { type Message, SERVER } from "./messages.ts";

/** The codes with which a server's Authentication messages begin. */
export const AUTH = { ok: 0, password: 3, md5: 5, sasl: 10, saslContinue: 11, saslFinal: 12 } as const;

export const SCRAM = "SCRAM-SHA-256";
export const SCRAM_PLUS = `${SCRAM}-PLUS`;

export interface AuthRequest {
  readonly code: number;
  /** A salt, a list of mechanisms, or a step of SASL. */
  readonly data: Uint8Array;
}

export function authMessage(code: number, ...data: Uint8Array[]): Message {
  return message(SERVER.authentication, int32(code), ...data);
}

/** Undefined for any other message. */
export function readAuth(one: Message | undefined): AuthRequest | undefined {
  if (one?.type !== SERVER.authentication) return undefined;
  const fields = fieldsOf(one);
  return { code: fields.int32(), data: fields.rest() };
}

export function mechanismsIn({ code, data }: AuthRequest): string[] {
  return code === AUTH.sasl ? decodeLatin1(data).split("\0").filter(Boolean) : [];
}

/** The name that libpq's `require_auth` has for it. Undefined unless it is answered with a password or with nothing. */
export function methodOf(request: AuthRequest): "none" | "password" | "md5" | "scram-sha-256" | undefined {
  if (request.code === AUTH.ok) return "none";
  if (request.code === AUTH.password) return "password";
  if (request.code === AUTH.md5) return "md5";
  return mechanismsIn(request).includes(SCRAM) ? "scram-sha-256" : undefined;
}
