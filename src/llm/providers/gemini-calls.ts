import { parseJsonPath } from "../../match/json-path.ts";
import { type Fields, isFields, listOf, spelled, stringOf } from "../fields.ts";

/** Arguments that nest deeper are left out, so that writing them as JSON can't overflow the stack. */
const MAX_DEPTH = 100;

type Container = Record<string, unknown> | unknown[];

/**
 * Vertex AI can stream a function call: one part names it, and parts without a name bring its arguments, value by
 * value. This gives the parts as a whole answer would have them.
 */
export function withWholeCalls(parts: readonly unknown[]): unknown[] {
  const whole: unknown[] = [];
  let open: Container | undefined;
  /** The paths of the strings that have more to come. */
  const unfinished = new Set<unknown>();
  for (const part of parts) {
    const call = isFields(part) && isFields(part.functionCall) ? part.functionCall : undefined;
    if (!call || (stringOf(call.name) && !call.willContinue && !call.partialArgs)) {
      whole.push(part);
      continue;
    }
    if (stringOf(call.name)) {
      open = Object.assign(Object.create(null), isFields(call.args) ? call.args : {});
      unfinished.clear();
      whole.push({ functionCall: { ...call, args: open } });
    }
    for (const piece of listOf(call.partialArgs)) {
      if (open) addPiece(open, piece, unfinished.has(piece.jsonPath));
      if (piece.willContinue === true) unfinished.add(piece.jsonPath);
      else unfinished.delete(piece.jsonPath);
    }
  }
  return whole;
}

function addPiece(root: Container, piece: Fields, continues: boolean): void {
  const steps = parseJsonPath(spelled(piece.jsonPath)) ?? [];
  const keys = steps.map((step) => (step.kind === "index" ? step.index : step.kind === "key" ? step.key : "*"));
  const value = piece.stringValue ?? piece.numberValue ?? piece.boolValue ?? ("nullValue" in piece ? null : undefined);
  if (value === undefined || keys.length > MAX_DEPTH) return;
  let holder = root;
  for (const [depth, key] of keys.entries()) {
    // A list grows by one item at a time.
    if (Array.isArray(holder) && (typeof key !== "number" || key < 0 || key > holder.length)) return;
    const before: unknown = Object.hasOwn(holder, key) ? Reflect.get(holder, key) : undefined;
    const next = keys[depth + 1];
    const inner =
      typeof before === "object" && before !== null ? before : typeof next === "number" ? [] : Object.create(null);
    const joined = continues && typeof value === "string" ? spelled(before) + value : value;
    Object.defineProperty(holder, key, {
      value: next === undefined ? joined : inner,
      enumerable: true,
      writable: true,
      configurable: true,
    });
    holder = inner;
  }
}
