import type { Codecs } from "../model/codecs.ts";
import type { MessageEvent, Origin, Side } from "../model/events.ts";
import { fileChangesOf } from "../model/file-changes.ts";
import {
  type Call,
  durationOf,
  hasTooManyMessageBytes,
  MOST_HELD_MESSAGE_BYTES,
  type Run,
  type StoredBytes,
  stdioPieces,
} from "../model/run.ts";
import { closeStatus } from "../model/websocket.ts";
import { descriptionOf } from "../protocols/protocols.ts";
import { bodyJson, bytesJson } from "./body.ts";
import { changeJson } from "./files/files-json.ts";

/** All of `show --json` but the calls, which are made one at a time to keep memory low. */
export function runJson(run: Run): Record<string, unknown> {
  const { start, exit } = run;
  const kept = fileChangesOf(run);
  return {
    id: run.id ?? null,
    complete: run.id !== undefined,
    tool: start.tool,
    requires: start.requires,
    started_at: startedAt(run),
    command: start.command,
    directory: start.directory,
    labels: start.labels,
    env: start.env,
    scope: start.scope,
    fork: start.fork,
    gated: start.gated ?? false,
    tools: start.tools,
    caveats: start.caveats,
    stdin: bytesJson(stdioPieces(run, "stdin")),
    result: {
      exit_code: exit?.code ?? null,
      signal: exit?.signal ?? null,
      outcome: exit?.outcome,
      timed_out: exit?.timedOut ?? false,
      ...(exit?.stopped && { stopped: true }),
      duration_ms: exit?.time ?? null,
      stdout: bytesJson(stdioPieces(run, "stdout")),
      stderr: bytesJson(stdioPieces(run, "stderr")),
    },
    ...(kept && {
      files: { folder: kept.folder, changes: kept.changes?.map((change) => changeJson(change, false)) ?? null },
    }),
    unrecorded: run.events.flatMap((event) =>
      event.kind === "unrecorded" ? [{ endpoint: event.endpoint, reason: event.reason }] : [],
    ),
  };
}

export function startedAt({ start }: Run): string | null {
  return new Date(start.startedAt).toJSON();
}

export function callJson(call: Call, origin: Origin | undefined, codecs: Codecs): Record<string, unknown> {
  const { request, failure } = call;
  const description = descriptionOf(call);
  const result = description.result(call);
  const message = (side: Side): Record<string, unknown> => ({
    version: description.version(call, side),
    headers: call[side]?.headers,
    body: bodyJson(call, side, codecs),
    trailers: call.events.flatMap((event) =>
      event.kind === "end" && event.side === side ? (event.trailers ?? []) : [],
    ),
  });
  const chunks = call.events.flatMap((event) =>
    event.kind === "data" && event.side === "response" ? [{ at_ms: event.time, size: event.bytes.size }] : [],
  );
  const isTooMuch = hasTooManyMessageBytes(call);
  const messages = call.events.flatMap((event) => (event.kind === "message" ? [messageJson(event, isTooMuch)] : []));
  return {
    seq: call.seq,
    role: request.role,
    at_ms: request.time,
    duration_ms: durationOf(call),
    source: origin?.source,
    from_seq: origin?.from,
    finished: call.finished,
    request: { ...description.name(call), ...message("request") },
    response: result ? { status: result.status, ...message("response"), chunks } : null,
    messages: messages.length > 0 ? messages : undefined,
    error: failure && { side: failure.side, reason: failure.reason, message: failure.message },
  };
}

/** JSON says how a call ended on the wire even where that was no failure, and marks it. */
export function ordinaryErrorJson(shown: Call, { failure }: Call): Record<string, unknown> {
  if (shown.failure || !failure) return {};
  return { error: { side: failure.side, reason: failure.reason, message: failure.message, ordinary: true } };
}

function messageJson(
  { time, side, type, bytes }: MessageEvent<StoredBytes>,
  isTooMuch: boolean,
): Record<string, unknown> {
  const omitted = `its call's messages are larger than ${MOST_HELD_MESSAGE_BYTES / 2 ** 20} MiB`;
  const content = type === "close" ? closeStatus(bytes.read()) : { data: isTooMuch ? { omitted } : bytesJson([bytes]) };
  return { at_ms: time, from: side === "request" ? "program" : "server", type, ...content };
}
