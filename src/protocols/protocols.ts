import type { CallHead } from "../model/call-head.ts";
import type { Side } from "../model/events.ts";
import type { RecordedCallName } from "../model/report.ts";
import { bodyPieces, type Call, sizeOf } from "../model/run.ts";
import type { RedactionFor } from "../redact/redacting-log.ts";
import type { Answering } from "./answering.ts";
import { command } from "./command/command.ts";
import { connection } from "./connection/connection.ts";
import { http } from "./http/http.ts";
import { mcp } from "./mcp/mcp.ts";
import { postgres } from "./postgres/postgres.ts";
import type { CallViews, Description, Protocol, ViewSettings } from "./protocol.ts";
import { redis } from "./redis/redis.ts";

/** Every protocol. To add one, give it a folder beside this file and a line here. */
export const PROTOCOLS: readonly Protocol[] = [http, command, mcp, postgres, redis, connection];

export function findProtocol(name: string): Protocol | undefined {
  return PROTOCOLS.find((protocol) => protocol.name === name);
}

/** For the head of a live call, or the first event of a recorded one. */
export function protocolOf(head: CallHead): Protocol {
  return "protocol" in head ? protocolNamed(head.protocol) : http;
}

export const redactionFor: RedactionFor = (name, redactor, onUnchecked) =>
  (name === undefined ? http : protocolNamed(name)).redaction(redactor, onUnchecked);

function protocolNamed(name: string): Protocol {
  const protocol = findProtocol(name);
  // The reader refuses a file that has such a call.
  if (!protocol) throw new TypeError(`there is no protocol named ${name}`);
  return protocol;
}

export function answeringOf(head: CallHead): Answering<CallHead, Call> {
  const { name, answering } = protocolOf(head);
  if (!answering) throw new TypeError(`a call of the protocol ${name} can't be answered`);
  return answering;
}

export function descriptionOf({ request }: Call): Description<Call> {
  return protocolOf(request).description;
}

export function isRoutine(call: Call): boolean {
  return descriptionOf(call).isRoutine?.(call) ?? false;
}

export function withoutRoutine(calls: readonly Call[]): Call[] {
  return calls.filter((call) => !isRoutine(call));
}

export function nameOf(call: Call): RecordedCallName {
  return { seq: call.seq, ...descriptionOf(call).name(call) };
}

/** The name as one text, uncut, so that it can tell calls apart. */
export function fullNameOf(call: Call): string {
  const { method, url } = nameOf(call);
  return `${method} ${url}`;
}

/** Reads the calls of every protocol. */
export function callViews(settings: ViewSettings): Required<CallViews> {
  const byProtocol = new Map(PROTOCOLS.map((protocol) => [protocol, protocol.views(settings)]));
  const viewsOf = ({ request }: Call): CallViews =>
    byProtocol.get(protocolOf(request)) ?? protocolOf(request).views(settings);
  return {
    request: (call) => viewsOf(call).request(call),
    answer: (call) => viewsOf(call).answer(call),
    mixer: (good, bad) => (viewsOf(good) === viewsOf(bad) ? viewsOf(bad).mixer?.(good, bad) : undefined),
  };
}

/** How many bytes of body one side of a call sent. */
export function sizeSent(call: Call, side: Side): number {
  return descriptionOf(call).size?.(call, side) ?? sizeOf(bodyPieces(call, side));
}
