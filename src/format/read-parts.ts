// Holding all of a very long run takes about a kilobyte for each call. Whoever only goes through it once can take it in parts instead.
import { addToCall, beginCall, type GrowingCall } from "../model/assemble-call.ts";
import type { Codecs } from "../model/codecs.ts";
import { opensCall, type RunEvent } from "../model/events.ts";
import type { ByteSource } from "../model/files.ts";
import type { Call, Run, StoredBytes } from "../model/run.ts";
import type { Watch } from "../model/watch.ts";
import { readEvents } from "./read-events.ts";

export interface PartSize {
  /** A part is full with either. */
  readonly calls: number;
  readonly events: number;
  /** How many calls on each side of a part come with it, at most. */
  readonly margin: number;
}

const PART_SIZE: PartSize = { calls: 4000, events: 200_000, margin: 250 };

export interface RunPart {
  /** With the part's calls and its margins', in order of `seq`. Its events are those so far that belong to no call. */
  readonly run: Run;
  /** The `seq` of the calls that are this part's own. Each call is one part's own. */
  readonly own: ReadonlySet<number>;
}

/** What is left of a run that was read in parts: no call, and no event of one. */
export interface RunOutline {
  readonly run: Run;
  readonly calls: number;
  /** Of its latest event. */
  readonly lastTime: number;
}

/** Parts go by when their calls ended, so that one which stays open holds up no other. Nothing is checked against the id before the last. */
export async function readParts(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  { watch = {}, size = PART_SIZE }: { readonly watch?: Watch; readonly size?: PartSize },
  take: (part: RunPart) => Promise<void>,
): Promise<RunOutline> {
  const events: RunEvent<StoredBytes>[] = [];
  const held = new Map<number, GrowingCall>();
  /** Those that have ended: the margin before the next part, and then that part with the margin after it. */
  let [before, ended]: [Call[], Call[]] = [[], []];
  let [calls, endedEvents, lastTime] = [0, 0, 0];

  function partOf(own: readonly Call[], after: readonly Call[], run: Omit<Run, "calls" | "events">): RunPart {
    const all = [...before, ...own, ...after].sort((one, other) => one.seq - other.seq);
    return { run: { ...run, calls: all, events }, own: new Set(own.map(({ seq }) => seq)) };
  }
  function nextPart(start: Run["start"]): RunPart {
    const margin = Math.min(size.margin, ended.length >> 2);
    const own = ended.splice(0, ended.length - margin);
    const part = partOf(own, ended, { id: undefined, start, exit: undefined });
    for (const { seq } of own) held.delete(seq);
    before = own.slice(own.length - margin);
    endedEvents = ended.reduce((sum, call) => sum + call.events.length, 0);
    return part;
  }
  const rest = await readEvents(source, codecs, name, watch, (event) => {
    lastTime = Math.max(lastTime, event.time);
    if (!("call" in event)) return void events.push(event);
    if (opensCall(event)) return void held.set(++calls, beginCall(event));
    const call = held.get(event.call);
    const wasOpen = call?.finished === false;
    if (call) addToCall(call, event);
    if (!wasOpen || !call?.finished) return undefined;
    endedEvents += call.events.length;
    const [start] = events;
    const isFull = ended.push(call) >= size.calls || endedEvents >= size.events;
    return isFull && start?.kind === "start" ? take(nextPart(start)) : undefined;
  });
  await take(partOf([...held.values()], [], rest));
  return { run: { ...rest, calls: [], events }, calls, lastTime };
}
