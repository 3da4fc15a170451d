import { hexOf } from "../../../model/bytes.ts";
import { FieldReader } from "../../../wire/postgres/fields.ts";
import { UNKNOWN_BINARY } from "../../../wire/postgres/rows.ts";
import { readable, valueText } from "../../../wire/postgres/values.ts";

/** One row of a COPY as a line. The binary format doesn't say its types, so what isn't text is given in hex. */
export function copyRowText(row: Uint8Array, isBinary: boolean): string {
  if (!isBinary) return readable(row);
  const fields = new FieldReader(row);
  const values = fields.list(() => fields.value());
  if (!fields.isWhole) return `\\x${hexOf(row)}\n`;
  const texts = values.map((value) => (value ? JSON.stringify(valueText(value, UNKNOWN_BINARY)) : "\\N"));
  return `${texts.join("\t")}\n`;
}
