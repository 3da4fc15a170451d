import { concatBytes, encodeUtf8 } from "../../../model/bytes.ts";
import type { Header } from "../../../model/http.ts";
import { encodeResponseHead } from "../../../wire/http1-encoder.ts";
import type { Peer } from "../../../wire/peer.ts";

/** The proxy's own answer to something that it won't pass on. */
export function turnAway(program: Peer, status: number, reason: string, why: string, extra: Header[] = []): void {
  void program.write(encodeRefusal(status, reason, why, extra));
  program.end();
}

export function answerAndClose(program: Peer, status: number, reason: string, extra: Header[], text: string): void {
  void program.write(encodeLastAnswer(status, reason, extra, text));
  program.end();
}

export function encodeRefusal(status: number, reason: string, why: string, extra: Header[] = []): Uint8Array {
  const type = ["Content-Type", "text/plain; charset=utf-8"] as const;
  return encodeLastAnswer(status, reason, [type, ...extra], `codeinstances: ${why}\n`);
}

function encodeLastAnswer(status: number, reason: string, extra: Header[], text: string): Uint8Array {
  const body = encodeUtf8(text);
  const headers: Header[] = [...extra, ["Content-Length", String(body.length)], ["Connection", "close"]];
  return concatBytes([encodeResponseHead({ status, reason, version: "1.1", headers }), body]);
}
