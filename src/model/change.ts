/** A stretch of an excerpt. Text that was left out shows as `…`. */
export interface Span {
  readonly kind: "same" | "removed" | "added";
  readonly text: string;
}

/** One place where a text changed, with a little of what surrounds it. */
export type Excerpt = readonly Span[];

/** One difference between what was recorded and what came after. It stays small however large they are. */
export interface Change {
  /** Such as `messages[0].content`, `?page`, `part "file" → line 3` or `byte 512`. */
  readonly path: string;
  readonly kind: "changed" | "added" | "removed";
  /** Where neighbouring items of a list were added or removed together, how many. */
  readonly items?: number;
  readonly excerpts: readonly Excerpt[];
  /** How many more places changed in the same text. */
  readonly morePlaces?: number;
  /** Present if all that changed looks like a time or an id: the `--ignore` rule that lets it pass. */
  readonly ignore?: string;
  /** Present if only ids, times, durations, ports and process ids changed: rules that let those pass, and no more. */
  readonly narrowest?: readonly string[];
}

/** No list of changes is longer, so one of this length may have been cut. */
export const MOST_CHANGES = 20;

export function firstChanges(changes: Iterable<Change>): Change[] {
  const first: Change[] = [];
  for (const change of changes) if (first.push(change) === MOST_CHANGES) break;
  return first;
}
