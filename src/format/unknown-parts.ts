import { hasField, isEventKind } from "./event-fields.ts";
import type { Frame } from "./frame.ts";

/** Enough to name in a message. A crafted file could have millions. */
const MOST_NOTED = 8;

/** Version 1 wrote this, and an empty command says the same. */
const RETIRED = "start.trafficOnly";

/** Notes the frame's kind if this release doesn't know it, and otherwise each unknown field, as `kind.field`. */
export function noteUnknownParts(frame: Frame, found: Set<string>): void {
  const { kind } = frame;
  const note = (part: string): unknown => part !== RETIRED && found.size < MOST_NOTED && found.add(part);
  if (isEventKind(kind)) {
    for (const field in frame) if (field !== "kind" && !hasField(kind, field)) note(`${kind}.${field}`);
  } else if (kind !== "summary") note(kind);
}
