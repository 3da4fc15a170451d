import { CodeInstancesError } from "../../model/errors.ts";
import type { ByteSource } from "../../model/files.ts";
import { endOfJsonString } from "../../wire/json-string.ts";
import { decodeTextFile } from "../text-file.ts";

/** Just under the longest string that V8 allows. */
const MAX_FILE_MIB = 500;
const MAX_DEPTH = 200;
/** Parsed, a value takes far more memory than its two or three characters. */
const MAX_MILLION_VALUES = 10;
/** Objects and arrays cost the most, so their number goes by the file's size. A real one takes twice this or more. */
const CHARACTERS_PER_CONTAINER = 10;

export function wholeFile(source: ByteSource, name: string): Uint8Array {
  if (source.size > MAX_FILE_MIB * 2 ** 20)
    throw new CodeInstancesError("limit", `${name} is larger than ${MAX_FILE_MIB} MiB, the limit for a JSON file`);
  return source.read(0, source.size);
}

/** Without the white space before the document. That includes a second BOM, which saving a file again can add. */
export function jsonTextOf(bytes: Uint8Array, onDoubt?: () => void): string {
  return decodeTextFile(bytes, onDoubt).trimStart();
}

export type ParsedDocument =
  /** `repeated` has the member names that some object holds twice. */
  { readonly value: unknown; readonly repeated: readonly string[] } | { readonly problem: string };

/** Throws only past the limits, which it finds before any parser has to. */
export function parseDocument(text: string, name: string): ParsedDocument {
  const { repeated, unclosed } = survey(text, name);
  try {
    return { value: JSON.parse(text), repeated };
  } catch {
    // The runtime's own message quotes the text, which may hold a credential.
    return { problem: unclosed ? "its JSON is cut short" : "it isn't valid JSON" };
  }
}

function survey(text: string, name: string): { repeated: string[]; unclosed: boolean } {
  const [token, colon] = [/[",[\]{}]/g, /\s*:/y];
  const open: (Set<string> | undefined)[] = [];
  let values = 0;
  let containersLeft = 1e6 + text.length / CHARACTERS_PER_CONTAINER;
  const repeated = new Set<string>();
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === "]" || found[0] === "}") open.pop();
    else if (found[0] === '"') {
      colon.lastIndex = token.lastIndex = endOfJsonString(text, found.index);
      if (!colon.test(text)) continue;
      const member = unquoted(text.slice(found.index, token.lastIndex));
      if (open.at(-1)?.has(member)) repeated.add(member);
      if (open.length > 0) open[open.length - 1] = (open.at(-1) ?? new Set<string>()).add(member);
    } else if (++values > MAX_MILLION_VALUES * 1e6) {
      throw new CodeInstancesError("limit", `${name} has more than ${MAX_MILLION_VALUES} million JSON values`);
    } else if (found[0] !== "," && --containersLeft < 0) {
      throw new CodeInstancesError("limit", `${name} has too many JSON objects and arrays for a file of its size`);
    } else if (found[0] !== "," && open.push(undefined) > MAX_DEPTH) {
      throw new CodeInstancesError("limit", `${name} nests its JSON more than ${MAX_DEPTH} levels deep`);
    }
  }
  return { repeated: [...repeated], unclosed: open.length > 0 };
}

function unquoted(literal: string): string {
  try {
    return literal.includes("\\") ? JSON.parse(literal) : literal.slice(1, -1);
  } catch {
    return literal;
  }
}
