import { randomHex } from "../../model/bytes.ts";
import { printableJson } from "../../model/printable.ts";

/** A generator in the document is written as a list, an item at a time. All on one line, as OTLP's file readers want. */
export function* jsonPieces(document: unknown): Generator<string> {
  const marker = randomHex(16);
  const lists: Iterable<unknown>[] = [];
  const outline = JSON.stringify(document, (_, value: unknown) => {
    if (typeof value !== "object" || value === null || Array.isArray(value) || !(Symbol.iterator in value))
      return value;
    lists.push(value as Iterable<unknown>);
    return [marker];
  });
  for (const around of `${printableJson(JSON.parse(outline), 0)}\n`.split(`"${marker}"`)) {
    yield around;
    let separator = "";
    for (const item of lists.shift() ?? []) {
      yield separator + printableJson(item, 0);
      separator = ",";
    }
  }
}
