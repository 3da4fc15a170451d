import { createSHA256 } from "hash-wasm";
import { basename } from "pathe";
import { type Call, durationOf, endedWell, type Run, targetOf } from "../../model/run.ts";
import { isServed, isSpare } from "../../model/scope.ts";
import { type Transcript, turnBefore } from "../../model/transcript.ts";
import { VERSION } from "../../model/version.ts";
import { describeEnding } from "../../model/wording.ts";
import { descriptionOf, nameOf } from "../../protocols/protocols.ts";
import { encodeAttributes, encodeSpan, ROOT_LABEL, type Span, type SpanError, type Trace } from "./encoding.ts";
import { modelAttributes, operationOf, providerOf } from "./model-call.ts";
import { askedTools, toolSpan } from "./tool-calls.ts";

/** An OTLP trace export request. Its `spans` is a generator. */
export async function exportOtlp(run: Run, transcript: Transcript): Promise<unknown> {
  const hasher = await createSHA256();
  const digest = (text: string, length: number): string => hasher.init().update(text).digest().slice(0, length);
  const id = digest(run.id ?? JSON.stringify(run.start), 32);
  const trace: Trace = { id, startedAt: run.start.startedAt, spanId: (label) => digest(`${id} ${label}`, 16) };
  function* spans(): Generator<unknown> {
    for (const span of spansOf(run, transcript)) yield encodeSpan(span, trace);
  }
  const resource = { attributes: encodeAttributes({ "service.name": programName(run) }) };
  const scope = { name: "codeinstances", version: VERSION };
  return { resourceSpans: [{ resource, scopeSpans: [{ scope, spans: spans() }] }] };
}

function* spansOf(run: Run, transcript: Transcript): Generator<Span> {
  yield rootSpan(run, transcript);
  const asked = askedTools(transcript);
  for (const [index, call] of run.calls.entries()) {
    // The start-up's spans would be in the trace of every request.
    if (isSpare(call)) continue;
    const { turns = [], tool } = transcript.steps[index] ?? {};
    const plain = callSpan(call);
    const over = (own: Pick<Span, "name" | "attributes" | "error">): Span => ({
      ...plain,
      name: own.name,
      attributes: { ...own.attributes, ...plain.attributes },
      error: own.error ?? plain.error,
    });
    for (const [part, turn] of turns.entries()) {
      const { reply } = turn;
      const previous = turnBefore(turn, transcript.steps);
      const error =
        reply.error === undefined ? undefined : { type: plain.error?.type ?? "_OTHER", message: reply.error };
      const name = `${operationOf(reply)} ${reply.model ?? ""}`.trimEnd();
      const span = over({ name, attributes: modelAttributes(turn, previous, transcript), error });
      // How a socket ends says nothing of the turns that it carried.
      yield turn.period ? { ...span, ...turn.period, label: `${plain.label} turn ${part}`, error } : span;
    }
    if (tool) {
      const span = toolSpan(tool);
      yield over({ ...span, attributes: { ...span.attributes, "mcp.method.name": "tools/call" } });
    } else if (turns.every(({ period }) => period)) yield plain;
    const wantedTools = turns.flatMap((turn) => (asked.get(turn) ?? []).map((wanted) => ({ turn, wanted })));
    for (const [place, { turn, wanted }] of wantedTools.entries()) {
      if (wanted.overMcp) continue;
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

/** The script rather than its interpreter, where the command shows one. */
function programName({ start: { command } }: Run): string {
  const script = command.find((word) => /^[\w./\\-]+\.(py|[cm]?[jt]s|go|rb|sh|jar)$/.test(word));
  // The run may have been recorded on Windows, so a backslash is a separator here on any system.
  return basename(script ?? command[0] ?? "") || "unknown_service";
}

function rootSpan(run: Run, { steps }: Transcript): Span {
  const firstReply = steps.flatMap(({ turns }) => turns)[0]?.reply;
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
      "gen_ai.provider.name": firstReply && providerOf(firstReply),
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
  return result?.isError ? { type: String(result.status) } : undefined;
}
