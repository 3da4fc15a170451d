import { type Endpoint, parseEndpoint } from "../../model/address.ts";
import { encodeLatin1 } from "../../model/bytes.ts";
import type { BypassReason } from "../../model/events.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { isMadeUpAddress } from "./address-names.ts";

/** What the gate asks about: see docs/gate.md. */
export interface Question {
  /** The connection from the gate. */
  readonly gate: Peer;
  /** By name, if the address is known to stand for one. */
  readonly endpoint: Endpoint;
  /** As the program gave it to the kernel. */
  readonly address: Endpoint;
  /** Such as `ruby (pid 4121)`. */
  readonly process: string;
  readonly query: URLSearchParams;
}

const VERDICTS = { taken: "200 Taken", lookFirst: "202 Look First", pass: "204 Pass" } as const;

export function readQuestion(gate: Peer, target: string, { session }: ConnectionContext): Question | undefined {
  const query = new URLSearchParams(target.slice(target.indexOf("?")));
  const address = parseEndpoint(query.get("to") ?? "");
  if (!address) return undefined;
  const endpoint = { ...address, host: session.addressNames.nameOf(address.host) ?? address.host };
  return { gate, endpoint, address, process: `${query.get("name") || "a process"} (pid ${query.get("pid")})`, query };
}

export function answer({ gate }: Pick<Question, "gate">, verdict: keyof typeof VERDICTS, body?: Uint8Array): void {
  void gate.write(encodeLatin1(`HTTP/1.1 ${VERDICTS[verdict]}\r\n\r\n`));
  if (body) void gate.write(body);
  gate.end();
}

/** `failure` is a reason as shims get it, or the name of an error number. */
export function refuse({ gate }: Question, failure: string): void {
  void gate.write(encodeLatin1(`HTTP/1.1 502 Refused\r\nCodeinstances-Failure: ${failure}\r\n\r\n`));
  gate.end();
}

/** A server on this machine is looked for by its port, whichever of the machine's addresses was given. */
export function onThisMachine({ address, query }: Question): Endpoint | undefined {
  return query.has("local") && !isMadeUpAddress(address.host) ? { host: "127.0.0.1", port: address.port } : undefined;
}

export function exemptionOf(
  question: Question,
  { session }: ConnectionContext,
  goesAsGiven: boolean,
): BypassReason | undefined {
  const local = onThisMachine(question);
  if (local && session.exemption(local) === "own") return "own";
  return goesAsGiven && session.untouched(question.endpoint) ? "passthrough" : undefined;
}

export function bytesIn({ query }: Question, parameter: string): Uint8Array {
  return Uint8Array.from(query.get(parameter)?.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
