import { concatBytes, decodeLatin1, encodeLatin1, hexOf, textOf } from "../../model/bytes.ts";
import { ARRAY_TYPES, arrayBytes, arrayText, readArray } from "./arrays.ts";
import { FieldReader, int32, sized, type Value } from "./fields.ts";
import type { ValueForm } from "./rows.ts";
import { SCALAR_TYPES, TEXT_TYPES, TYPE } from "./scalar-types.ts";

/** A binary value that is made of others: an array, a composite or an hstore. */
export interface Container {
  readonly items: readonly (readonly [type: number, value: Value])[];
  /** The same container with other items. */
  with(values: readonly Value[]): Uint8Array;
}

/** Containers inside containers are followed this far. */
export const MOST_DEPTH = 8;

/** These types' OIDs differ between databases, so they are told by their lengths, which must add up exactly. */
export function containerOf(binary: Uint8Array): Container | undefined {
  return binary[0] === 0 ? (arrayOf(binary) ?? compositeOf(binary, true) ?? compositeOf(binary, false)) : undefined;
}

function arrayOf(binary: Uint8Array): Container | undefined {
  const array = readArray(binary);
  if (!array) return undefined;
  return {
    items: array.elements.map((value) => [array.type, value]),
    with: (elements) => arrayBytes({ ...array, elements }),
  };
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

/** Bytes that aren't UTF-8 are taken for Latin-1, so that none is lost to a replacement character. */
export function readable(bytes: Uint8Array): string {
  return textOf(bytes) ?? decodeLatin1(bytes);
}

/** A value as the server would print it. A binary value of a type that we don't know is given in hex. */
export function valueText(value: Uint8Array, { type, isBinary }: ValueForm, depth = 0): string {
  if (!isBinary || TEXT_TYPES.has(type)) return readable(value);
  const scalar = SCALAR_TYPES.get(type);
  const text = scalar?.toText(value);
  if (text !== undefined) return type === TYPE.jsonb ? readable(value.subarray(1)) : text;
  const array = !scalar && depth < MOST_DEPTH && readArray(value);
  if (array) {
    const texts = array.elements.map((item) => item && valueText(item, { type: array.type, isBinary }, depth + 1));
    return arrayText(texts, array.dimensions);
  }
  // An enum's binary form is its label.
  const label = scalar ? undefined : textOf(value);
  return label !== undefined && !/\p{Cc}/u.test(label) ? label : `\\x${hexOf(value)}`;
}

export function isConvertible(type: number): boolean {
  return SCALAR_TYPES.has(type) || ARRAY_TYPES.has(type);
}

/** The value in the other format. Undefined if its type, or this value of it, can't be converted. */
export function converted(value: Uint8Array, { type, isBinary }: ValueForm): Uint8Array | undefined {
  const known = SCALAR_TYPES.get(type) ?? ARRAY_TYPES.get(type);
  if (!isBinary) return known?.toBinary(decodeLatin1(value));
  const text = known?.toText(value);
  return text === undefined ? undefined : encodeLatin1(text);
}
