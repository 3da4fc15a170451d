import { RespError, RespScanner, type RespVisitor } from "./scanner.ts";

/** How deeply aggregates may nest in a value that is read whole. Passing one on has no such limit. */
export const MAX_DEPTH = 128;

export interface Value {
  /** The first character of its token. Every null has `_`. */
  readonly type: string;
  /** Byte text. Empty for an aggregate. For one of RESP2's two nulls, the type that it was sent as. */
  text: string;
  /** Set for an aggregate. A map has each key before its value. */
  readonly items?: Value[];
  /** The bytes of a blob or the items of an aggregate, as its head gives them. Fewer are there if the input was cut. */
  readonly size?: number | undefined;
}

/** The values in a text, without their attributes. The last may be cut short. Throws a `RespError`. */
export function parseValues(text: string): Value[] {
  const values: Value[] = [];
  const open: Value[] = [];
  let blob: Value | undefined;
  function add(value: Value): void {
    if (value.type !== "|") (open.at(-1)?.items ?? values).push(value);
    if (value.items && open.push(value) > MAX_DEPTH) throw new RespError(`a value is nested over ${MAX_DEPTH} deep`);
    while (open.length > 0 && open.at(-1)?.items?.length === open.at(-1)?.size) open.pop();
  }
  const visitor: RespVisitor = {
    line(type, text, count): void {
      if (count !== undefined) add({ type, text: "", items: [], size: count });
      else add("$*".includes(type) ? { type: "_", text: type } : { type, text });
    },
    open(type, size): void {
      blob = { type, text: "", size };
      add(blob);
    },
    content(text): void {
      if (blob) blob.text += text;
    },
    close(): void {},
  };
  new RespScanner().scanAll(text, visitor);
  return values;
}

export function isError({ type }: Pick<Value, "type">): boolean {
  return type === "-" || type === "!";
}

export function encodeBlob(text: string, type = "$"): string {
  return `${type}${text.length}\r\n${text}\r\n`;
}

export function encodeValue({ type, text, items }: Value): string {
  if (items) return `${type}${type === "%" ? items.length / 2 : items.length}\r\n${items.map(encodeValue).join("")}`;
  if (type === "_" && text !== "") return `${text}-1\r\n`;
  return "$=!".includes(type) ? encodeBlob(text, type) : `${type}${text}\r\n`;
}

export function encodeCommand(words: readonly string[]): string {
  return `*${words.length}\r\n${words.map((word) => encodeBlob(word)).join("")}`;
}

export function encodeError(message: string): string {
  return `-${message.replace(/[\r\n]+/g, " ")}\r\n`;
}
