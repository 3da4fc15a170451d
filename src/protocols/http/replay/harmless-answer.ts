import { encodeUtf8, NO_BYTES } from "../../../model/bytes.ts";
import type { Clock } from "../../../model/clock.ts";
import type { Exchange, Part } from "../../../model/exchange.ts";
import { expectsContinue, type Header, headerValue, type RequestHead } from "../../../model/http.ts";
import { isGrpc } from "../../../model/http2.ts";
import { namesWebSocket } from "../../../model/websocket.ts";
import { HttpInput } from "./http-input.ts";
import { handshakeFor } from "./websocket-handshake.ts";

export const CONTINUE = { kind: "response", status: 100, reason: "Continue", version: "1.1", headers: [] } as const;

/** A request that has been silent this long is waiting for its answer. */
const QUIET_MS = 1000;
/** Not compressed, and of no length. */
const EMPTY_GRPC_MESSAGE = new Uint8Array(5);

/** Takes whatever the program sends, and reports success, so that its client neither retries nor complains. */
export async function answerHarmlessly(exchange: Exchange<RequestHead>, clock: Clock): Promise<void> {
  const { request, program } = exchange;
  const input = new HttpInput(exchange);
  if (namesWebSocket(request.headers)) return holdWebSocket(exchange, input);
  if (expectsContinue(request)) await program.write([CONTINUE]);
  while ((await clock.within(QUIET_MS, input.ready())) && (await input.next())?.kind === "data");
  await program.write(success(request));
  await input.drain();
}

function success(request: RequestHead): Part[] {
  const head = { kind: "response", status: 200, reason: "OK", version: request.version } as const;
  if (isGrpc(request)) {
    return [
      { ...head, headers: [["content-type", "application/grpc"]] },
      { kind: "data", bytes: EMPTY_GRPC_MESSAGE },
      { kind: "end", trailers: [["grpc-status", "0"]] },
    ];
  }
  const isProtobuf = /protobuf/i.test(headerValue(request.headers, "content-type") ?? "");
  const bytes = isProtobuf || request.method === "HEAD" ? NO_BYTES : encodeUtf8("{}");
  const headers: Header[] = [
    ["content-type", isProtobuf ? "application/x-protobuf" : "application/json"],
    ["content-length", String(bytes.length)],
  ];
  return [{ ...head, headers }, { kind: "data", bytes }, { kind: "end" }];
}

async function holdWebSocket({ request, program }: Exchange<RequestHead>, input: HttpInput): Promise<void> {
  const protocol = headerValue(request.headers, "sec-websocket-protocol")?.split(",")[0]?.trim();
  const headers = await handshakeFor(request, [
    ["upgrade", "websocket"],
    ["connection", "Upgrade"],
    ["sec-websocket-accept", ""],
    ...(protocol ? [["sec-websocket-protocol", protocol] as const] : []),
  ]);
  await program.write([{ kind: "response", status: 101, reason: "Switching Protocols", version: "1.1", headers }]);
  for (let part = await input.next(); part; part = await input.next()) {
    if (part.kind === "message" && part.type === "close") await program.write([part, { kind: "end" }]);
  }
}
