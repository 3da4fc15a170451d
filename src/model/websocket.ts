import { decodeUtf8, viewOf } from "./bytes.ts";
import { type Header, headerTokens } from "./http.ts";

export const MESSAGE_TYPES = ["text", "binary", "close", "ping", "pong"] as const;

export type MessageType = (typeof MESSAGE_TYPES)[number];

/** A WebSocket message: unmasked, decompressed, and with its fragments joined. */
export interface Message<Bytes = Uint8Array> {
  readonly type: MessageType;
  readonly bytes: Bytes;
}

export function namesWebSocket(headers: readonly Header[]): boolean {
  return headerTokens(headers, "upgrade").includes("websocket");
}

/** What a `close` message holds. The code is null if it gives none. */
export function closeStatus(bytes: Uint8Array): { code: number | null; reason: string } {
  return { code: bytes.length < 2 ? null : viewOf(bytes).getUint16(0), reason: decodeUtf8(bytes.subarray(2)) };
}
