import { addToCall, beginCall, type GrowingCall } from "../model/assemble-call.ts";
import type { Codecs } from "../model/codecs.ts";
import { opensCall, type RunEvent } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import type { Run, StoredBytes } from "../model/run.ts";
import type { Watch } from "../model/watch.ts";
import { readEvents } from "./read-events.ts";

/** Bodies are read from the source when they are asked for, so close it only once the run is no longer needed. */
export async function readInstance(source: ByteSource, codecs: Codecs, name: string, watch: Watch = {}): Promise<Run> {
  const events: RunEvent<StoredBytes>[] = [];
  const calls: GrowingCall[] = [];
  const rest = await readEvents(source, codecs, name, watch, (event): undefined => {
    events.push(event);
    if (!("call" in event)) return;
    const call = calls[event.call - 1];
    if (opensCall(event)) calls.push(beginCall(event));
    else if (call) addToCall(call, event);
  });
  return { ...rest, calls, events };
}

export function bytesSource(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length), close: () => {} };
}
