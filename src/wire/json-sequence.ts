import { CodeInstancesError } from "../model/errors.ts";
import { endOfJsonString } from "./json-string.ts";

/** Whatever walks a parsed value may recurse. */
export const MAX_DEPTH = 200;
/** Parsed, an object takes a hundred times the room of its braces. */
export const MAX_CONTAINERS = 1_000_000;
const STRUCTURE = /["[\]{}]/g;

/**
 * The text of each outermost object whose braces close, unparsed. That covers one document, NDJSON, and an array that
 * is still arriving. Throws only past the limits.
 */
export function jsonObjectTexts(text: string): string[] {
  const objects: string[] = [];
  let depth = 0;
  let containers = 0;
  let open: { offset: number; depth: number } | undefined;
  STRUCTURE.lastIndex = 0;
  while (STRUCTURE.test(text)) {
    const offset = STRUCTURE.lastIndex - 1;
    const mark = text[offset];
    if (mark === '"') {
      STRUCTURE.lastIndex = endOfJsonString(text, offset);
    } else if (mark === "{" || mark === "[") {
      if (mark === "{") open ??= { offset, depth };
      if (++depth > MAX_DEPTH) throw new CodeInstancesError("limit", `JSON nests more than ${MAX_DEPTH} levels deep`);
      if (++containers > MAX_CONTAINERS) throw new CodeInstancesError("limit", "JSON has too many objects and arrays");
    } else if (depth > 0 && --depth === open?.depth) {
      objects.push(text.slice(open.offset, offset + 1));
      open = undefined;
    }
  }
  return objects;
}
