// What a call changed in the workspace, where the call is a kept command or a request to one.
import type { Run, StoredBytes } from "./run.ts";
import type { EffectEvent, EntryVersion } from "./workspace.ts";

/** The clock by which Linux dates files lags by up to this much, so an effect's time may be this much too late. */
export const FILE_CLOCK_LAG_MS = 10;

/** Both sides of one change. At least one is there, and the rest of the members are theirs. */
export interface Effect extends Pick<EffectEvent, "time" | "seq" | "tree" | "path" | "uncertain" | "object"> {
  readonly before?: EffectEvent<StoredBytes>;
  readonly after?: EffectEvent<StoredBytes>;
}

/** In the order in which they are to be made. */
export function effectsOf({ events }: Pick<Run, "events">): Effect[] {
  const effects: Effect[] = [];
  for (const event of events) {
    if (event.kind !== "effect") continue;
    const { time, seq, tree, path, uncertain, object, side } = event;
    const last = effects.at(-1);
    const isSameEntry = last?.seq === seq && last.time === time && last.tree === tree && last.path === path;
    if (isSameEntry && side === "after" && !last.after && !object)
      effects[effects.length - 1] = { ...last, after: event };
    else effects.push({ time, seq, tree, path, uncertain, object, [side]: event });
  }
  return effects;
}

/** Finds out what calls change in the workspace while they are recorded. */
export interface EffectWatch {
  /** Call before the real server gets the call. */
  begin(seq: number): void;
  /** Logs what has changed since the last look, as this call's doing. Never rejects. */
  look(seq: number, isLast: boolean): Promise<void>;
}

/** The copy of a workspace, in which a replay makes the changes again. */
export interface EffectTarget {
  /** What is there now, if it is a file, a folder or a link. Like `apply`, it throws for a path that leads elsewhere. */
  read(effect: Effect): EntryVersion | undefined;
  /** A version of the entry, without what differs between any two copies. */
  meaningOf(effect: Effect, bytes: Uint8Array): Uint8Array;
  /** Whether the entry is part of git's own state. */
  isInGit(effect: Effect): boolean;
  /** Whether git tracks the file, or it is in no repository. */
  isTracked(effect: Effect): boolean;
  /** Changes that were made at one time. Gives a sentence for each that couldn't be made. */
  apply(effects: readonly Effect[]): string[];
}
