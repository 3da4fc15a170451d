// Arrays, in their binary form and as the server prints them. Clients such as `postgres` ask for one as text until they have
// learned its column's type, and as binary from then on, so timing can decide which.
import { concatBytes } from "../../model/bytes.ts";
import { FieldReader, int32, sized, type Value } from "./fields.ts";
import { SCALAR_TYPES, type ScalarType } from "./scalar-types.ts";

type Dimension = readonly [length: number, firstIndex: number];

export interface BinaryArray {
  /** Of its elements. */
  readonly type: number;
  readonly dimensions: readonly Dimension[];
  readonly elements: readonly Value[];
}

const MOST_DIMENSIONS = 6;

/** Undefined unless the lengths add up exactly. */
export function readArray(binary: Uint8Array): BinaryArray | undefined {
  const fields = new FieldReader(binary);
  const [depth, flags, type] = [fields.int32(), fields.int32(), fields.int32()];
  if (depth < 0 || depth > MOST_DIMENSIONS || (flags !== 0 && flags !== 1) || type === 0) return undefined;
  const dimensions = Array.from({ length: depth }, () => [fields.int32(), fields.int32()] as const);
  const elements: Value[] = [];
  while (fields.hasMore) elements.push(fields.value());
  return fields.isWhole && fits(elements, dimensions) ? { type, dimensions, elements } : undefined;
}

function fits(elements: readonly unknown[], dimensions: readonly Dimension[]): boolean {
  const count = dimensions.reduce((product, [length]) => product * length, Math.sign(dimensions.length));
  return elements.length === count && dimensions.every(([length]) => Number.isInteger(length) && length > 0);
}

export function arrayBytes({ type, dimensions, elements }: BinaryArray): Uint8Array {
  const head = [dimensions.length, Number(elements.includes(null)), type, ...dimensions.flat()];
  return concatBytes([...head.map(int32), ...elements.map(sized)]);
}

/** The bounds are spelled out only where an index doesn't start at 1. */
export function arrayText(texts: readonly (string | null)[], dimensions: readonly Dimension[]): string {
  const bounds = dimensions.map(([length, first]) => `[${first}:${first + length - 1}]`).join("");
  return (dimensions.every(([, first]) => first === 1) ? "" : `${bounds}=`) + nested(texts.map(quoted), dimensions);
}

function quoted(text: string | null): string {
  if (text === null) return "NULL";
  return /^$|^null$|[{},"\\ \t-\r]/i.test(text) ? `"${text.replace(/["\\]/g, "\\$&")}"` : text;
}

function nested(texts: readonly string[], [[length] = [0, 1], ...inner]: readonly Dimension[]): string {
  if (inner.length === 0) return `{${texts.join()}}`;
  const size = texts.length / length;
  return `{${Array.from({ length }, (_, row) => nested(texts.slice(row * size, (row + 1) * size), inner)).join()}}`;
}

const TOKEN = /[{}]|"[^"\\]*(?:\\.[^"\\]*)*"|[^{},"]+/gs;

function parseArray(text: string): { texts: (string | null)[]; dimensions: Dimension[] } | undefined {
  const [, bounds = "", body] = /^(?:([[\]\d:-]+)=)?(\{.*\})$/s.exec(text) ?? [];
  if (body === undefined) return undefined;
  const texts: (string | null)[] = [];
  /** How many lists there are at each depth. */
  const lists: number[] = [];
  let depth = 0;
  for (const [token] of body.matchAll(TOKEN)) {
    if (token === "{") {
      lists[depth] = (lists[depth] ?? 0) + 1;
      depth++;
    } else if (token === "}") depth--;
    else if (token.startsWith('"')) texts.push(token.slice(1, -1).replace(/\\(.)/gs, "$1"));
    else texts.push(token === "NULL" ? null : token);
  }
  const firsts = bounds.match(/(?<=\[)-?\d+/g) ?? [];
  const dimensions = (body === "{}" ? [] : lists).map(
    (count, at): Dimension => [(lists[at + 1] ?? texts.length) / count, Number(firsts[at] ?? 1)],
  );
  return depth === 0 && lists.length <= MOST_DIMENSIONS && fits(texts, dimensions) ? { texts, dimensions } : undefined;
}

function arrayType(type: number): ScalarType {
  const element = SCALAR_TYPES.get(type);
  return {
    toText(binary) {
      const array = readArray(binary);
      const texts = array?.elements.map((value) => value && element?.toText(value));
      return array && texts?.every((text) => text !== undefined) ? arrayText(texts, array.dimensions) : undefined;
    },
    toBinary(text) {
      const array = parseArray(text);
      const elements = array?.texts.map((one) => (one === null ? null : element?.toBinary(one)));
      if (!array || !elements?.every((value) => value !== undefined)) return undefined;
      return arrayBytes({ type, dimensions: array.dimensions, elements });
    },
  };
}

// biome-ignore format: pairs of an array's OID and its element's, as in pg_type
const ELEMENTS = [
  [1000, 16], [1001, 17], [1003, 19], [1016, 20], [1005, 21], [1007, 23], [1009, 25], [1028, 26], [199, 114], [143, 142], [1021, 700],
  [1022, 701], [1014, 1042], [1015, 1043], [1182, 1082], [1115, 1114], [1185, 1184], [1231, 1700], [2951, 2950], [3807, 3802],
] as const;

export const ARRAY_TYPES: ReadonlyMap<number, ScalarType> = new Map(
  ELEMENTS.map(([array, element]) => [array, arrayType(element)]),
);
