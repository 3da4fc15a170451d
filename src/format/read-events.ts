import type { Codecs } from "../model/codecs.ts";
import { type ExitEvent, opensCall, type RunEvent, type StartEvent } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import { type Run, readWhole, type StoredBytes, sizeOf } from "../model/run.ts";
import type { Watch } from "../model/watch.ts";
import { MOST_WORKSPACE_BYTES } from "../model/workspace.ts";
import { missingFeatureError } from "../protocols/features.ts";
import { MAX_MESSAGE_BYTES } from "../wire/websocket-frames.ts";
import { BlockStore } from "./blocks/block-store.ts";
import { damage } from "./damage.ts";
import { eventFields, isEventKind } from "./event-fields.ts";
import { fromConnectRequest } from "./failed-connection.ts";
import { scanFrames } from "./scan.ts";
import { shareRepeats } from "./share-repeats.ts";
import { readSignatures } from "./signatures/read-signatures.ts";
import { noteUnknownParts } from "./unknown-parts.ts";

/** The kinds of event that may take several frames, with the most bytes that one can hold. */
const JOINED: ReadonlyMap<RunEvent["kind"], number> = new Map([
  ["message", MAX_MESSAGE_BYTES],
  ["entry", MOST_WORKSPACE_BYTES],
  ["git-object", MOST_WORKSPACE_BYTES],
  ["change", MOST_WORKSPACE_BYTES],
  ["git-change", MOST_WORKSPACE_BYTES],
  ["effect", MOST_WORKSPACE_BYTES],
]);

/**
 * Checks a file, and hands on each of its events in order. It waits for a promise that `onEvent` returns. Resolves to the rest of the run.
 * Bodies are read from the source when they are asked for.
 */
export async function readEvents(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  watch: Watch,
  onEvent: (event: RunEvent<StoredBytes>) => Promise<void> | undefined,
): Promise<Omit<Run, "calls" | "events">> {
  const blocks = new BlockStore(source, codecs, name);
  const earlierPieces: StoredBytes[] = [];
  const skipped = new Set<string>();
  const protocols = new Set<string>();
  const latest = new Map<string, Record<string, unknown>>();
  let start: StartEvent | undefined;
  let exit: ExitEvent | undefined;
  let calls = 0;

  const seal = await scanFrames(source, codecs, name, watch, (frame, offset, length) => {
    // Even a frame of an unknown kind can hold bytes that a later one copies.
    const bytes = frame.bytes === undefined ? undefined : blocks.add(frame.bytes, offset, length);
    noteUnknownParts(frame, skipped);
    if (!isEventKind(frame.kind)) return undefined;
    const fields = eventFields(frame.kind, frame);
    if (typeof fields === "string") {
      throw damage(name, `the ${frame.kind} frame at byte ${offset} has an invalid ${fields}`);
    }
    fields.kind = frame.kind;
    shareRepeats(fields, latest.get(frame.kind));
    latest.set(frame.kind, fields);
    if ("bytes" in fields) fields.bytes = bytes;
    const mostBytes = JOINED.get(frame.kind);
    if (mostBytes && bytes && (fields.rest || earlierPieces.length > 0)) {
      earlierPieces.push(bytes);
      if (fields.rest) return undefined;
      const pieces = earlierPieces.splice(0);
      if (sizeOf(pieces) > mostBytes) throw damage(name, `the ${frame.kind} at byte ${offset} is too long`);
      delete fields.rest;
      fields.bytes = { size: sizeOf(pieces), read: () => readWhole(pieces) };
    }
    const written = fields as unknown as RunEvent<StoredBytes>;
    const event = written.kind === "request" ? fromConnectRequest(written) : written;
    if (event.kind === "open") protocols.add(event.protocol);
    const fitsCalls =
      !("call" in event) || (opensCall(event) ? event.call === ++calls : event.call >= 1 && event.call <= calls);
    if ((event.kind === "start") !== (start === undefined) || !fitsCalls) {
      throw damage(name, `the ${frame.kind} frame at byte ${offset} is out of order`);
    }
    if (event.kind === "start") start = event;
    if (event.kind === "exit") exit = event;
    return onEvent(event);
  });

  // A recorder writes `requires` before it knows which protocols the run will use. This comes after the seal's check,
  // so that a damaged name is reported as damage.
  const unknownProtocols = missingFeatureError(name, [...protocols]);
  if (unknownProtocols) throw unknownProtocols;
  if (!start) throw damage(name, "it ends before the start of its run");
  const signatures = seal ? await readSignatures(source, name, seal) : [];
  return { id: seal?.id, signatures, start, exit, skipped: [...skipped] };
}
