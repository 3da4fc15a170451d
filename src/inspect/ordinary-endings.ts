// A file says how each call ended on the wire. Some endings that look like failures there are how a protocol is meant
// to go, and a reader shouldn't be sent after them.
import { hasLastEvent } from "../llm/last-event.ts";
import { type McpPart, mcpOverHttp } from "../llm/mcp-over-http.ts";
import { withinLimits } from "../llm/payloads.ts";
import type { Codecs } from "../model/codecs.ts";
import { headerValue } from "../model/http.ts";
import { type Call, isHttp, type Run } from "../model/run.ts";
import { LISTEN } from "../protocols/mcp/messages.ts";
import { descriptionOf, nameOf } from "../protocols/protocols.ts";
import { isOverStdio, rpcOutcome } from "./rpc-outcome.ts";

const METHOD_NOT_FOUND = -32601;
/** A client of an MCP server tries several of these addresses in turn, to learn where to log in. */
const LOGIN_METADATA = /\/\.well-known\/(?:oauth-(?:protected-resource|authorization-server)|openid-configuration)/;

/**
 * The run as a reader should see it: a stream that the program closed once it had all that it asked for has no
 * `failure`. Its events stay as they are. A replay must be given the run itself.
 */
export function withOrdinaryEndings(run: Run, codecs: Codecs): Run {
  const wasLeft = ({ failure }: Call): boolean => failure?.side === "request";
  if (!run.calls.some(wasLeft)) return run;
  const mcp = mcpOverHttp(run.calls, codecs);
  const calls = run.calls.map((call) =>
    wasLeft(call) && hadAll(call, mcp.get(call.seq), codecs) ? { ...call, failure: undefined } : call,
  );
  return { ...run, calls };
}

function hadAll(call: Call, part: McpPart | undefined, codecs: Codecs): boolean {
  if (!isHttp(call)) return isOverStdio(call) && descriptionOf(call).result(call)?.status === "listening";
  if (!part) return withinLimits(() => hasLastEvent(call, codecs)) ?? false;
  // A client listens for as long as it is connected, and doesn't wait to hear that its session is over.
  if (part.kind !== "message") return true;
  const { message, answer } = part;
  const awaitsAnswer = "method" in message && "id" in message && message.method !== LISTEN;
  return awaitsAnswer ? answer !== undefined : call.response !== undefined;
}

/** The calls that only found out what an MCP server offers or wants, so that its refusal was their answer. By `seq`. */
export function ordinaryRefusals(calls: readonly Call[], mcp: ReadonlyMap<number, McpPart>): Set<number> {
  const refusals = new Set<number>();
  /** Where a later call has been answered, as the calls are read from the last. */
  const served = new Set<string>();
  for (const call of calls.toReversed()) {
    const part = mcp.get(call.seq);
    const status = call.response?.status;
    if (!part && !isOverStdio(call)) {
      if (mcp.size > 0 && status === 404 && LOGIN_METADATA.test(nameOf(call).url)) refusals.add(call.seq);
      continue;
    }
    const { method, code, isAnswered } = rpcOutcome(call, part);
    // Over stdio this is `to` and the server's command line.
    const { url } = nameOf(call);
    const wasChallenged = status === 401 && headerValue(call.request.headers, "authorization") === undefined;
    const isOptional = part && part.kind !== "message" && status === 405;
    // A client that knows both handshakes tries the newer one first.
    const isOpening = method === "server/discover" || wasChallenged;
    const lacksList = method.endsWith("/list") && code === String(METHOD_NOT_FOUND);
    if (isOptional || lacksList || (isOpening && !isAnswered && served.has(url))) refusals.add(call.seq);
    if (isAnswered) served.add(url);
  }
  return refusals;
}
