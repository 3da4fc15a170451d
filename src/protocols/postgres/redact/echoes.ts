import { decodeLatin1, encodeLatin1 } from "../../../model/bytes.ts";
import { converted } from "../../../wire/postgres/values.ts";
import { parameterForm, type Request } from "../request.ts";
import { namedValues } from "./named-values.ts";
import { type Redact, redactNamed } from "./values.ts";

/** In a row that an error quotes, the server cuts a value to this many bytes. */
const MOST_QUOTED_BYTES = 64;

/**
 * For the errors that answer a request. One may repeat a value without the name that marked it as secret, as in
 * `Failing row contains (7, ada, tulip)`.
 */
export function withEchoesOf(request: Request, redact: Redact): Redact {
  const placeholders = new Map<string, string>();
  for (const [{ kind, text }, name] of namedValues(decodeLatin1(request.sql))) {
    const own = redactNamed(name, redact);
    const value = own === redact ? undefined : kind === "string" ? encodeLatin1(text) : parameter(request, text);
    const safe = value && own(value);
    if (!value || !safe || safe === value) continue;
    placeholders.set(decodeLatin1(value), decodeLatin1(safe));
    placeholders.set(`${decodeLatin1(value.subarray(0, MOST_QUOTED_BYTES))}...`, decodeLatin1(safe));
  }
  return (bytes) => {
    let text = decodeLatin1(bytes);
    // Only a whole item is replaced, or a short password would be found in the error's own words, and so be given away.
    const isItem = (at: number, length: number): boolean =>
      /(?:[("]|, )$/.test(text.slice(Math.max(0, at - 2), at)) && /[,)"]/.test(text.charAt(at + length));
    for (const [secret, placeholder] of placeholders)
      text = text.replaceAll(secret, (_, at: number) => (isItem(at, secret.length) ? placeholder : secret));
    return redact(encodeLatin1(text));
  };
}

/** `name` is such as `$2`. */
function parameter(request: Request, name: string): Uint8Array | null | undefined {
  const index = Number(name.slice(1)) - 1;
  const [value, form] = [request.binding?.values[index], parameterForm(request, index)];
  return value && form.isBinary ? (converted(value, form) ?? value) : value;
}
