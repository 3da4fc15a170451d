import { encodeUtf8 } from "../model/bytes.ts";
import type { Part } from "../model/exchange.ts";
import type { Header, RequestHead } from "../model/http.ts";

/** The answer to a request that can't be replayed, in the shape that model SDKs show and don't retry. */
export function refusal({ version }: RequestHead, why: string): Part[] {
  const error = { type: "codeinstances_divergence", message: `codeinstances: ${why}` };
  const bytes = encodeUtf8(JSON.stringify({ type: "error", error }));
  const headers: Header[] = [
    ["content-type", "application/json"],
    ["content-length", String(bytes.length)],
    ["x-should-retry", "false"],
  ];
  return [
    { kind: "response", status: 400, reason: "Bad Request", version, headers },
    { kind: "data", bytes },
    { kind: "end" },
  ];
}
