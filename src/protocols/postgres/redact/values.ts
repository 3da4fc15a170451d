import { concatBytes, decodeLatin1, encodeLatin1 } from "../../../model/bytes.ts";
import { CREDENTIAL_FIELD } from "../../../redact/secret-names.ts";
import type { Value } from "../../../wire/postgres/fields.ts";
import type { ValueForm } from "../../../wire/postgres/rows.ts";
import { SCALAR_TYPES, TEXT_TYPES, TYPE } from "../../../wire/postgres/scalar-types.ts";
import { containerOf, converted, MOST_DEPTH } from "../../../wire/postgres/values.ts";

/** Takes the secrets out of one text. Gives the same object back if there are none. */
export type Redact = (text: Uint8Array) => Uint8Array;

const SECRET_NAME = new RegExp(`^[\\w.-]*(?:${CREDENTIAL_FIELD})$|^(?:key|token|secret|authorization)$`, "i");
const AS_HEX: ValueForm = { type: TYPE.bytea, isBinary: false };
const AS_BYTES: ValueForm = { type: TYPE.bytea, isBinary: true };

/** For the values of a column or a setting. They are judged by its name, as a JSON field of that name would be. */
export function redactNamed(name: string | undefined, redact: Redact): Redact {
  if (name === undefined || !SECRET_NAME.test(name)) return redact;
  return (text) => {
    const field = encodeLatin1(JSON.stringify({ [name]: decodeLatin1(text) }));
    const redacted = redact(field);
    if (redacted === field) return text;
    try {
      return encodeLatin1(String(JSON.parse(decodeLatin1(redacted).slice(name.length + 4, -1))));
    } catch {
      // A pattern has matched the name or the quotes, which are no part of the value.
      return redact(text);
    }
  };
}

const LINE_BREAK = Uint8Array.of(10);

/**
 * Redacts each item with the function that `redactorWith` gives. Searching all their texts at once is far quicker than
 * searching each, and mostly finds nothing, so `isClean` is asked about them first.
 */
export function redactAll<Item>(
  items: readonly Item[],
  redactorWith: (redact: Redact) => (item: Item) => Item,
  redact: Redact,
  isClean = (texts: Uint8Array): boolean => redact(texts) === texts,
): readonly Item[] {
  const texts: Uint8Array[] = [];
  const gather: Redact = (text) => {
    texts.push(text, LINE_BREAK);
    return text;
  };
  items.forEach(redactorWith(gather));
  return isClean(concatBytes(texts)) ? items : items.map(redactorWith(redact));
}

/** A number, a time or the like: its binary form has no text in it. */
export function isFixedScalar({ type, isBinary }: ValueForm): boolean {
  return isBinary && SCALAR_TYPES.has(type) && !TEXT_TYPES.has(type) && type !== TYPE.bytea && type !== TYPE.jsonb;
}

/** Keeps the value readable as its type. `searchesNumbers`: a binary number or time is searched as text too. */
export function redactValue(value: Value, form: ValueForm, redact: Redact, searchesNumbers = true, depth = 0): Value {
  if (!value) return value;
  if (!form.isBinary) {
    const bytes = form.type === TYPE.bytea ? converted(value, AS_HEX) : undefined;
    const redacted = redact(bytes ?? value);
    return !bytes ? redacted : redacted === bytes ? redact(value) : (converted(redacted, AS_BYTES) ?? null);
  }
  if (isFixedScalar(form)) {
    const text = searchesNumbers || form.type === TYPE.uuid ? converted(value, form) : undefined;
    const redacted = text && redact(text);
    if (!redacted || redacted === text) return value;
    const asText = { ...form, isBinary: false };
    return converted(redacted, asText) ?? converted(encodeLatin1("0"), asText) ?? new Uint8Array(value.length);
  }
  if (form.type === TYPE.jsonb) {
    const json = value.subarray(1);
    const redacted = redact(json);
    return redacted === json ? value : concatBytes([value.subarray(0, 1), redacted]);
  }
  const container = SCALAR_TYPES.has(form.type) || depth === MOST_DEPTH ? undefined : containerOf(value);
  if (!container) return redact(value);
  const items = container.items.map(([type, item]) =>
    redactValue(item, { type, isBinary: true }, redact, searchesNumbers, depth + 1),
  );
  return items.every((item, index) => item === container.items[index]?.[1]) ? value : container.with(items);
}
