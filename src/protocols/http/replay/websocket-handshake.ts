import { encodeBase64, encodeLatin1 } from "../../../model/bytes.ts";
import { type Header, headerValue, type RequestHead, withoutHeaders } from "../../../model/http.ts";

/** From RFC 6455, section 1.3. */
const HANDSHAKE_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

/** A recorded handshake's headers, made right for this request: its key is new every time. */
export async function handshakeFor(request: RequestHead, recorded: readonly Header[]): Promise<Header[]> {
  const key = headerValue(request.headers, "sec-websocket-key") ?? "";
  const digest = await crypto.subtle.digest("SHA-1", new Uint8Array(encodeLatin1(key + HANDSHAKE_GUID)));
  const offersExtensions = headerValue(request.headers, "sec-websocket-extensions") !== undefined;
  return (offersExtensions ? recorded : withoutHeaders(recorded, "sec-websocket-extensions")).map(([name, value]) => [
    name,
    name.toLowerCase() === "sec-websocket-accept" ? encodeBase64(new Uint8Array(digest)) : value,
  ]);
}
