import { isErrand } from "../../llm/errands.ts";
import type { McpPart } from "../../llm/mcp-over-http.ts";
import type { Codecs } from "../../model/codecs.ts";
import { bytesIn, type Call, requestPieces, sizeOf } from "../../model/run.ts";
import type { Oddity, Step } from "../../model/transcript.ts";
import { callNumbers, shortened } from "../../model/wording.ts";
import { descriptionOf, fullNameOf, isRoutine, nameOf, PROTOCOLS, protocolOf } from "../../protocols/protocols.ts";
import { isOverStdio, rpcOutcome } from "../rpc-outcome.ts";

/** Failed calls, their retries, and write requests that were made again after they had succeeded. */
export function callOddities(
  calls: readonly Call[],
  steps: readonly Step[],
  mcp: ReadonlyMap<number, McpPart>,
  codecs: Codecs,
): Oddity[] {
  const shapeOf = (call: Call): string =>
    `${fullNameOf(call)} ${descriptionOf(call).question ? "" : sizeOf(requestPieces(call))}`;
  const oddities: Oddity[] = [];
  const failedShapes = new Set<string>();
  const lastFailure = new Map<string, number>();
  const writes = new Map<string, Call[]>();
  const undone = PROTOCOLS.map((protocol) =>
    protocol.description.undone?.(calls.filter(({ request }) => protocolOf(request) === protocol)),
  );
  for (const [index, call] of calls.entries()) {
    const { seq } = call;
    const step = steps[index];
    if (isRoutine(call) || call.request.role || step?.isProbe) continue;
    const trouble = troubleWith(call, step, mcp.get(seq));
    const isDecoded = step?.turns.length || step?.answers || step?.tool || mcp.has(seq) || isOverStdio(call);
    const isWrite = !isDecoded && !isErrand(call) && descriptionOf(call).isWrite(call);
    if (trouble) failedShapes.add(shapeOf(call));
    // Prompts are most of a file, and are hashed only where they could be a retry.
    if (!isWrite && !failedShapes.has(shapeOf(call))) continue;
    const hasher = codecs.sha256();
    const question = descriptionOf(call).question?.(call);
    for (const piece of question === undefined ? bytesIn(requestPieces(call)) : [question]) hasher.update(piece);
    const key = `${shapeOf(call)} ${hasher.digest()}`;
    const failed = lastFailure.get(key);
    if (failed)
      oddities.push({ kind: "retry", calls: [failed, seq], message: `call ${seq} is a retry of call ${failed}` });
    lastFailure.delete(key);
    if (trouble) {
      lastFailure.set(key, seq);
      oddities.push({ kind: "failed", calls: [seq], message: `call ${seq} failed: ${shortened(trouble, 160)}` });
    } else if (isWrite && !undone.some((its) => its?.has(call)) && !writes.get(key)?.push(call))
      writes.set(key, [call]);
  }
  for (const [first, ...again] of writes.values()) {
    if (!first || again.length === 0) continue;
    const seqs = [first, ...again].map(({ seq }) => seq);
    const { method, url } = nameOf(first);
    const request = `${method} ${shortened(url, 120)}`;
    oddities.push({
      kind: "repeated-write",
      calls: seqs,
      message: `${callNumbers(seqs)} are the same write request: ${request}`,
    });
  }
  return oddities;
}

function troubleWith(call: Call, step: Step | undefined, part: McpPart | undefined): string | undefined {
  const result = descriptionOf(call).result(call);
  // A stream that broke did no harm if the answer came on the next.
  const failure = part?.kind === "message" && part.answeredAt !== undefined ? undefined : call.failure;
  const { error, stop } = (step?.turns.find(({ reply }) => reply.error) ?? step?.turns.at(-1))?.reply ?? {};
  // One of several words, such as `exit 1`, says by itself what it is.
  if (result?.isError) return error?.replace(/^HTTP/, "status") ?? `${result.status}`.replace(/^\S+$/, "status $&");
  if (failure?.side === "response") return failure.message;
  // Leaving a stream is how many clients end one.
  if (failure && (!result || part || (step?.turns.length && !stop))) return "the program gave up on it";
  if (step?.tool?.isError) return `the tool ${step.tool.name} gave an error`;
  const rpc = part && rpcOutcome(call, part);
  return rpc?.code ? `${rpc.method} gave error ${rpc.code}` : failure ? undefined : error;
}
