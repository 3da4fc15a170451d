import { firstLine } from "../../protocols/http/serve/wire-formats.ts";
import { PROTOCOLS } from "../../protocols/protocols.ts";
import type { WireFormat } from "../../protocols/wire-format.ts";
import { type ClientHello, parseClientHello } from "../../wire/client-hello.ts";

/** What a client turned out to speak. `connect`: it takes the server for a proxy, and asks that for a tunnel. */
export type Opening =
  | { readonly kind: "calls"; readonly format: WireFormat }
  | { readonly kind: "tls"; readonly hello: ClientHello }
  | { readonly kind: "connect" | "other" };

export function wireFormats(): WireFormat[] {
  return PROTOCOLS.flatMap((protocol) => protocol.wireFormats);
}

/** Tells a protocol from a client's first bytes. Undefined while more are needed. */
export function sniff(bytes: Uint8Array): Opening | undefined {
  const hello = parseClientHello(bytes);
  if (hello === "incomplete") return undefined;
  if (hello) return { kind: "tls", hello };
  if (/^CONNECT \S+:\d+ HTTP\/1\.\d\r?\n$/.test(firstLine(bytes))) return { kind: "connect" };
  let undecided = false;
  for (const format of wireFormats()) {
    const recognized = format.negotiation?.requestIn(bytes) !== undefined || format.recognizes(bytes);
    if (recognized) return { kind: "calls", format };
    undecided ||= recognized === undefined;
  }
  return undecided ? undefined : { kind: "other" };
}
