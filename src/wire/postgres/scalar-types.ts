// The binary forms of the built-in types that clients ask for most, as each type's send and receive functions have them.
import { concatBytes, decodeLatin1, encodeLatin1, hexOf, viewOf } from "../../model/bytes.ts";
import { int16 } from "./fields.ts";

/** Between a binary value and its text, one character a byte. Either way gives undefined for what it can't convert. */
export interface ScalarType {
  toText(binary: Uint8Array): string | undefined;
  toBinary(text: string): Uint8Array | undefined;
}

export const TYPE = {
  bool: 16,
  bytea: 17,
  int8: 20,
  int4: 23,
  text: 25,
  float8: 701,
  uuid: 2950,
  jsonb: 3802,
} as const;

/** Their binary form is their text: "char", name, text, json, xml, unknown, char(n), varchar and void. */
export const TEXT_TYPES: ReadonlySet<number> = new Set([18, 19, TYPE.text, 114, 142, 705, 1042, 1043, 2278]);

function fromHex(hex: string): Uint8Array | undefined {
  if (hex.length % 2 !== 0 || /[^\da-f]/i.test(hex)) return undefined;
  const bytes = new Uint8Array(hex.length / 2);
  for (let at = 0; at < bytes.length; at++) bytes[at] = Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16);
  return bytes;
}

/** A type of a fixed size. `write` is given a text that fits `shape`. */
function fixed(
  size: number,
  shape: RegExp,
  read: (view: DataView) => string | undefined,
  write: (view: DataView, text: string) => void,
): ScalarType {
  return {
    toText: (binary) => (binary.length === size ? read(viewOf(binary)) : undefined),
    toBinary(text) {
      if (!shape.test(text)) return undefined;
      const binary = new Uint8Array(size);
      write(viewOf(binary), text);
      return binary;
    },
  };
}

const INTEGER = /^-?\d{1,19}$/;
const FLOAT = /^-?(?:\d+(?:\.\d+)?(?:e[+-]?\d+)?|Infinity|NaN)$/;

function floatText(number: number): string {
  return Object.is(number, -0) ? "-0" : String(number);
}

/** The fewest digits that give the same 32 bits back. */
function shortFloatText(number: number): string {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(number.toPrecision(digits));
    if (number !== 0 && Math.fround(short) === number) return String(short);
  }
  return floatText(Number.isFinite(number) && number !== 0 ? Number(number.toPrecision(9)) : number);
}

const EPOCH_MS = Date.UTC(2000, 0, 1);
const DAY_MICROS = 86_400_000_000n;

/** Only years of four digits, which leaves out `infinity` and dates before Christ. */
function momentText(micros: bigint): string | undefined {
  const fraction = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const date = new Date(EPOCH_MS + Number((micros - fraction) / 1000n));
  if (!(date.getUTCFullYear() >= 1 && date.getUTCFullYear() <= 9999)) return undefined;
  const digits = `.${String(fraction).padStart(6, "0")}`.replace(/\.?0*$/, "");
  return date.toISOString().slice(0, 19).replace("T", " ") + digits;
}

const MOMENT = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?(?:([+-]\d\d)(:\d\d)?)?)?$/;

function momentMicros(text: string): bigint {
  const [, day, time = "00:00:00", fraction = "", hours = "+00", minutes = ":00"] = MOMENT.exec(text) ?? [];
  const milliseconds = Date.parse(`${day}T${time}${hours}${minutes}`) - EPOCH_MS;
  return BigInt(milliseconds || 0) * 1000n + BigInt(fraction.padEnd(6, "0"));
}

function timestamp(zone: string): ScalarType {
  const read = (view: DataView): string | undefined => momentText(view.getBigInt64(0))?.concat(zone);
  return fixed(8, MOMENT, read, (view, text) => view.setBigInt64(0, momentMicros(text)));
}

const [NEGATIVE, NOT_A_NUMBER] = [0x4000, 0xc000];

/** A count of digits in base 10,000, the first one's weight, a sign, the number of decimal places, and the digits. */
const numeric: ScalarType = {
  toText(binary) {
    const view = viewOf(binary);
    if (binary.length < 8 || binary.length !== 8 + 2 * view.getUint16(0)) return undefined;
    const [count, weight, sign, scale] = [view.getUint16(0), view.getInt16(2), view.getUint16(4), view.getUint16(6)];
    if (sign !== 0 && sign !== NEGATIVE) return sign === NOT_A_NUMBER ? "NaN" : undefined;
    const groups = (from: number, length: number): string =>
      Array.from({ length }, (_, index) => from + index)
        .map((at) => String(at >= 0 && at < count ? view.getUint16(8 + 2 * at) : 0).padStart(4, "0"))
        .join("");
    const whole = groups(0, Math.max(weight + 1, 0)).replace(/^0+/, "") || "0";
    const fraction = groups(weight + 1, Math.ceil(scale / 4)).slice(0, scale);
    return `${sign ? "-" : ""}${whole}${fraction && "."}${fraction}`;
  },
  toBinary(text) {
    if (text === "NaN") return concatBytes([0, 0, NOT_A_NUMBER, 0].map(int16));
    const [, sign, whole, fraction = ""] = /^(-?)(\d{1,4000})(?:\.(\d{1,4000}))?$/.exec(text) ?? [];
    if (whole === undefined) return undefined;
    const [before, after] = [Math.ceil(whole.length / 4), Math.ceil(fraction.length / 4)];
    const all = ((whole.padStart(4 * before, "0") + fraction.padEnd(4 * after, "0")).match(/.{4}/g) ?? []).map(Number);
    const first = all.findIndex(Boolean);
    const digits = first < 0 ? [] : all.slice(first, all.findLastIndex(Boolean) + 1);
    const head = [digits.length, first < 0 ? 0 : before - 1 - first, sign ? NEGATIVE : 0, fraction.length];
    return concatBytes([...head, ...digits].map(int16));
  },
};

const text: ScalarType = { toText: decodeLatin1, toBinary: encodeLatin1 };

// biome-ignore format: one type a line
export const SCALAR_TYPES: ReadonlyMap<number, ScalarType> = new Map([
  ...Array.from(TEXT_TYPES, (type) => [type, text] as const),
  [TYPE.bool, fixed(1, /^[tf]$/, (view) => "ft"[view.getUint8(0)], (view, to) => view.setUint8(0, Number(to === "t")))],
  [21, fixed(2, INTEGER, (view) => `${view.getInt16(0)}`, (view, to) => view.setInt16(0, Number(to)))],
  [TYPE.int4, fixed(4, INTEGER, (view) => `${view.getInt32(0)}`, (view, to) => view.setInt32(0, Number(to)))],
  [TYPE.int8, fixed(8, INTEGER, (view) => `${view.getBigInt64(0)}`, (view, to) => view.setBigInt64(0, BigInt(to)))],
  [26, fixed(4, INTEGER, (view) => `${view.getUint32(0)}`, (view, to) => view.setUint32(0, Number(to)))],
  [700, fixed(4, FLOAT, (view) => shortFloatText(view.getFloat32(0)), (view, to) => view.setFloat32(0, Number(to)))],
  [TYPE.float8, fixed(8, FLOAT, (view) => floatText(view.getFloat64(0)), (view, to) => view.setFloat64(0, Number(to)))],
  [1082, fixed(4, MOMENT,
    (view) => momentText(BigInt(view.getInt32(0)) * DAY_MICROS)?.slice(0, 10),
    (view, to) => view.setInt32(0, Number(momentMicros(to) / DAY_MICROS)))],
  [1114, timestamp("")],
  [1184, timestamp("+00")],
  [1700, numeric],
  [TYPE.bytea, {
    toText: (binary) => `\\x${hexOf(binary)}`,
    toBinary: (hex) => (hex.startsWith("\\x") ? fromHex(hex.slice(2)) : undefined),
  }],
  [TYPE.uuid, {
    toText: (binary) => (binary.length === 16 ? hexOf(binary).replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : undefined),
    toBinary: (uuid) => (uuid.length === 36 ? fromHex(uuid.replaceAll("-", "")) : undefined),
  }],
  // A version byte comes before the text.
  [TYPE.jsonb, {
    toText: (binary) => (binary[0] === 1 ? decodeLatin1(binary.subarray(1)) : undefined),
    toBinary: (json) => encodeLatin1(`\x01${json}`),
  }],
]);
