import { concatBytes, decodeLatin1, encodeLatin1, textOf } from "../../model/bytes.ts";
import { FieldReader, int32, sized, type Value } from "./fields.ts";
import type { ValueForm } from "./rows.ts";
import { hexOf, SCALAR_TYPES, TEXT_TYPES, TYPE } from "./scalar-types.ts";

/** A binary value that is made of others: an array, a composite or an hstore. */
export interface Container {
  /** For an array whose indexes start at 1, its length in each dimension. */
  readonly lengths?: readonly number[] | undefined;
  readonly items: readonly (readonly [type: number, value: Value])[];
  /** The same container with other items. */
  with(values: readonly Value[]): Uint8Array;
}

const MOST_DIMENSIONS = 6;
/** Containers inside containers are followed this far. */
export const MOST_DEPTH = 8;

/** These types' OIDs differ between databases, so they are told by their lengths, which must add up exactly. */
export function containerOf(binary: Uint8Array): Container | undefined {
  return binary[0] === 0 ? (arrayOf(binary) ?? compositeOf(binary, true) ?? compositeOf(binary, false)) : undefined;
}

function arrayOf(binary: Uint8Array): Container | undefined {
  const fields = new FieldReader(binary);
  const [dimensions, flags, type] = [fields.int32(), fields.int32(), fields.int32()];
  if (dimensions > MOST_DIMENSIONS || (flags !== 0 && flags !== 1) || type === 0) return undefined;
  const bounds = Array.from({ length: dimensions }, () => [fields.int32(), fields.int32()] as const);
  const items: [number, Value][] = [];
  while (fields.hasMore) items.push([type, fields.value()]);
  const count = bounds.reduce((product, [length]) => product * length, Math.sign(dimensions));
  if (!fields.isWhole || items.length !== count || bounds.some(([length]) => length <= 0)) return undefined;
  const lengths = bounds.every(([, first]) => first === 1) ? bounds.map(([length]) => length) : undefined;
  const head = binary.subarray(0, 12 + 8 * dimensions);
  return { lengths, items, with: (values) => concatBytes([head, ...values.map(sized)]) };
}

/** A composite gives each field's type. An hstore has none, and counts pairs of texts. */
function compositeOf(binary: Uint8Array, hasTypes: boolean): Container | undefined {
  const fields = new FieldReader(binary);
  const count = fields.int32() * (hasTypes ? 1 : 2);
  const items: [number, Value][] = [];
  while (fields.hasMore && items.length < count) items.push([hasTypes ? fields.int32() : TYPE.text, fields.value()]);
  if (!fields.isWhole || items.length !== count) return undefined;
  const encoded = (value: Value, index: number): Uint8Array[] =>
    hasTypes ? [int32(items[index]?.[0] ?? 0), sized(value)] : [sized(value)];
  return { items, with: (values) => concatBytes([binary.subarray(0, 4), ...values.flatMap(encoded)]) };
}

/** Bytes that aren't UTF-8 are taken for Latin-1, which keeps different bytes different. */
export function readable(bytes: Uint8Array): string {
  return textOf(bytes) ?? decodeLatin1(bytes);
}

/** A value as the server would print it. A binary value of a type that we don't know is given in hex. */
export function valueText(value: Uint8Array, { type, isBinary }: ValueForm, depth = 0): string {
  if (!isBinary || TEXT_TYPES.has(type)) return readable(value);
  const scalar = SCALAR_TYPES.get(type);
  const text = scalar?.toText(value);
  if (text !== undefined) return type === TYPE.jsonb ? readable(value.subarray(1)) : text;
  const { lengths, items = [] } = (!scalar && depth < MOST_DEPTH && containerOf(value)) || {};
  if (lengths) {
    const texts = items.map(([of, item]) => item && valueText(item, { type: of, isBinary }, depth + 1));
    return arrayText(texts.map(elementText), lengths);
  }
  // An enum's binary form is its label.
  const label = scalar ? undefined : textOf(value);
  return label !== undefined && !/\p{Cc}/u.test(label) ? label : `\\x${hexOf(value)}`;
}

function elementText(text: string | null): string {
  if (text === null) return "NULL";
  return /^$|^null$|[{},"\\\s]/i.test(text) ? `"${text.replace(/["\\]/g, "\\$&")}"` : text;
}

function arrayText(elements: readonly string[], [length = 0, ...inner]: readonly number[]): string {
  if (inner.length === 0) return `{${elements.join()}}`;
  const size = elements.length / length;
  const rows = Array.from({ length }, (_, row) => arrayText(elements.slice(row * size, (row + 1) * size), inner));
  return `{${rows.join()}}`;
}

/** The value in the other format. Undefined if its type, or this value of it, can't be converted. */
export function converted(value: Uint8Array, { type, isBinary }: ValueForm): Uint8Array | undefined {
  const scalar = SCALAR_TYPES.get(type);
  if (!isBinary) return scalar?.toBinary(decodeLatin1(value));
  const text = scalar?.toText(value);
  return text === undefined ? undefined : encodeLatin1(text);
}
