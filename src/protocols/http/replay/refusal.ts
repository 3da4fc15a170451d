import { encodeUtf8 } from "../../../model/bytes.ts";
import type { Part } from "../../../model/exchange.ts";
import type { Header, RequestHead } from "../../../model/http.ts";
import { isGrpc } from "../../../model/http2.ts";
import { errorFor } from "./error-shapes.ts";

/** FAILED_PRECONDITION, which gRPC clients aren't meant to retry. */
const GRPC_STATUS = "9";
/** Clients turn down metadata past 8 KiB. */
const GRPC_MESSAGE_BYTES = 2000;

/** The answer to a request that can't be replayed, in the shape that its client shows and doesn't retry. */
export function refusal(request: RequestHead, why: string): Part[] {
  const message = `codeinstances: ${why}`;
  return isGrpc(request) ? grpcRefusal(message) : httpRefusal(request, message);
}

/** How to end an answer that has begun and can't go on. */
export function interruption(request: RequestHead, why: string): Part[] {
  if (!isGrpc(request)) return [{ kind: "failure", reason: "reset", message: why }];
  return [{ kind: "end", trailers: grpcStatus(`codeinstances: ${why}`) }];
}

function grpcRefusal(message: string): Part[] {
  const headers: Header[] = [["content-type", "application/grpc"], ...grpcStatus(message)];
  return [{ kind: "response", status: 200, reason: "", version: "2", headers }, { kind: "end" }];
}

function grpcStatus(message: string): Header[] {
  const shortened = new TextDecoder().decode(encodeUtf8(message).subarray(0, GRPC_MESSAGE_BYTES));
  return [
    ["grpc-status", GRPC_STATUS],
    ["grpc-message", encodeURI(shortened)],
    // Overrules a retry policy that lists this status.
    ["grpc-retry-pushback-ms", "-1"],
  ];
}

function httpRefusal(request: RequestHead, message: string): Part[] {
  const { status = 400, reason = "Bad Request", headers: own, body } = errorFor(request, message);
  const headers: Header[] = [...own, ["content-length", String(body.length)], ["x-should-retry", "false"]];
  return [
    { kind: "response", status, reason, version: request.version, headers },
    { kind: "data", bytes: body },
    { kind: "end" },
  ];
}
