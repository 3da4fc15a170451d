import type { MessageType } from "../../model/websocket.ts";

/** HAR names a WebSocket message's type by its opcode. */
export const OPCODES: Readonly<Record<MessageType, number>> = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };
