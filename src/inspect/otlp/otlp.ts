import { createSHA256 } from "hash-wasm";
import { basename } from "pathe";
import { type McpPart, mcpOverHttp } from "../../llm/mcp-over-http.ts";
import { RequestObjects } from "../../llm/request-objects.ts";
import type { Codecs } from "../../model/codecs.ts";
import { type Call, durationOf, endedWell, type Run, targetOf } from "../../model/run.ts";
import { isServed, isSpare } from "../../model/scope.ts";
import type { Transcript } from "../../model/transcript.ts";
import { VERSION } from "../../model/version.ts";
import { describeEnding } from "../../model/wording.ts";
import { descriptionOf, nameOf } from "../../protocols/protocols.ts";
import { withOrdinaryEndings } from "../ordinary-endings.ts";
import { isOverStdio } from "../rpc-outcome.ts";
import { encodeAttributes, encodeSpan, ROOT_LABEL, type Span, type SpanError, type Trace } from "./encoding.ts";
import { httpMessageSpan, stdioSpan } from "./mcp-call.ts";
import { modelSpan } from "./model-call.ts";
import { providerOf } from "./providers.ts";
import { askedTools, type Execution, toolSpan } from "./tool-calls.ts";

/** An OTLP trace export request. Its `spans` is a generator. */
export async function exportOtlp(run: Run, transcript: Transcript, codecs: Codecs): Promise<unknown> {
  const hasher = await createSHA256();
  const digest = (text: string, length: number): string => hasher.init().update(text).digest().slice(0, length);
  const id = digest(run.id ?? JSON.stringify(run.start), 32);
  const trace: Trace = { id, startedAt: run.start.startedAt, spanId: (label) => digest(`${id} ${label}`, 16) };
  function* spans(): Generator<unknown> {
    for (const span of spansOf(withOrdinaryEndings(run, codecs), transcript, codecs)) yield encodeSpan(span, trace);
  }
  const resource = { attributes: encodeAttributes({ "service.name": programName(run) }) };
  const scope = { name: "codeinstances", version: VERSION };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope, spans: spans() }] }] };
}

function* spansOf(run: Run, transcript: Transcript, codecs: Codecs): Generator<Span> {
  yield rootSpan(run, transcript);
  const [asked, mcp] = [askedTools(transcript), mcpOverHttp(run.calls, codecs)];
  const requests = new RequestObjects(codecs);
  const toolCallIds = new Map([...asked.values()].flat().map(({ mcpCall, id }) => [mcpCall, id]));
  for (const [index, call] of run.calls.entries()) {
    // The start-up's spans would be in the trace of every request.
    if (isSpare(call)) continue;
    const { turns = [], tool, isProbe } = transcript.steps[index] ?? {};
    const plain = {
      ...withMcp(call, mcp.get(call.seq), callSpan(call)),
      ...(isProbe && { error: undefined }),
    };
    for (const [part, turn] of turns.entries()) {
      const { name, attributes } = modelSpan(call, turn, transcript, requests);
      const { error: message } = turn.reply;
      const error = message === undefined ? undefined : { type: plain.error?.type ?? "_OTHER", message };
      const span = { ...plain, name, attributes: { ...attributes, ...plain.attributes }, error: error ?? plain.error };
      // How a socket ends says nothing of the turns that it carried.
      yield turn.period ? { ...span, ...turn.period, label: `${plain.label} turn ${part}`, error } : span;
    }
    if (tool) yield withTool(plain, { ...tool, id: toolCallIds.get(call.seq) });
    else if (turns.every(({ period }) => period)) yield plain;
    const wantedTools = turns.flatMap((turn) => (asked.get(turn) ?? []).map((wanted) => ({ turn, wanted })));
    for (const [place, { turn, wanted }] of wantedTools.entries()) {
      if (wanted.mcpCall) continue;
      // The tool ran inside the program, at some time between the two turns.
      const start = turn.period?.end ?? plain.end;
      const end = wanted.reportedAt ?? run.calls[(wanted.reportedIn ?? 0) - 1]?.request.time ?? start;
      yield {
        ...toolSpan(wanted),
        label: `${plain.label} tool ${place}`,
        kind: "internal",
        start,
        end: Math.max(start, end),
      };
    }
  }
}

/** A call's span as MCP's conventions have it, if it is such a call. */
function withMcp(call: Call, part: McpPart | undefined, plain: Span): Span {
  if (isOverStdio(call)) return stdioSpan(call, plain);
  return part?.kind === "message" ? httpMessageSpan(call, part, plain) : plain;
}

function withTool(span: Span, tool: Execution): Span {
  const { attributes, error } = toolSpan(tool);
  return { ...span, attributes: { ...attributes, ...span.attributes }, error: span.error ?? error };
}

/** The script rather than its interpreter, where the command shows one. */
function programName({ start: { command } }: Run): string {
  const script = command.find((word) => /^[\w./\\-]+\.(py|[cm]?[jt]s|go|rb|sh|jar)$/.test(word));
  // The run may have been recorded on Windows, so a backslash is a separator here on any system.
  return basename(script ?? command[0] ?? "") || "unknown_service";
}

function rootSpan(run: Run, { steps }: Transcript): Span {
  const first = steps.find(({ turns }) => turns.length > 0);
  const [firstCall, firstTurn] = [run.calls[(first?.seq ?? 0) - 1], first?.turns[0]];
  const { id, start, exit, events } = run;
  const name = programName(run);
  const ending = exit?.timedOut ? "timeout" : exit && !endedWell(exit) ? describeEnding(exit) : undefined;
  const trouble = id === undefined ? "unfinished" : ending;
  return {
    label: ROOT_LABEL,
    name: start.command.length > 0 ? `invoke_agent ${name}` : "invoke_agent",
    kind: "internal",
    start: 0,
    end: events.reduce((latest, { time }) => Math.max(latest, time), 0),
    error: trouble === undefined ? undefined : { type: trouble },
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": firstCall && firstTurn && providerOf(firstCall, firstTurn.reply),
      "gen_ai.agent.name": start.command.length > 0 ? name : undefined,
      "process.command_args": start.command.length > 0 ? start.command : undefined,
      "process.exit.code": exit?.code ?? undefined,
      "codeinstances.id": id,
    },
  };
}

function callSpan(call: Call): Span {
  const { seq, request } = call;
  const target = targetOf(request);
  return {
    label: `call ${seq}`,
    name: descriptionOf(call).spanName?.(call) ?? nameOf(call).method,
    kind: isServed(call) ? "server" : "client",
    start: request.time,
    end: request.time + durationOf(call),
    error: errorOf(call),
    attributes: {
      ...descriptionOf(call).spanAttributes(call),
      "server.address": target?.host,
      "server.port": target?.port,
      "codeinstances.call": seq,
    },
  };
}

function errorOf(call: Call): SpanError | undefined {
  const [{ failure, finished }, result] = [call, descriptionOf(call).result(call)];
  if (failure) return { type: failure.side === "request" ? "cancelled" : failure.reason, message: failure.message };
  if (!finished) return { type: "unfinished" };
  // To a server, a status below 500 is its client's error.
  if (isServed(call) && (call.response?.status ?? 0) < 500) return undefined;
  return result?.isError ? { type: String(result.status) } : undefined;
}
