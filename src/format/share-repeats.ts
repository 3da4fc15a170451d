import type { Header } from "../model/http.ts";

/**
 * Gives an event the strings and headers of the last one of its kind, where they are equal. Most calls of a long run have the same URL and
 * nearly the same headers, and a copy for each would be most of a reader's memory.
 */
export function shareRepeats(
  fields: Record<string, unknown>,
  last: Readonly<Record<string, unknown>> | undefined,
): void {
  if (!last) return;
  for (const name in fields) if (fields[name] === last[name]) fields[name] = last[name];
  if (!fields.headers || !last.headers) return;
  const [headers, earlier] = [fields.headers as Header[], last.headers as readonly Header[]];
  let shared = 0;
  for (const [at, [name, value]] of headers.entries()) {
    const same = earlier[at];
    if (same?.[0] !== name) continue;
    headers[at] = same[1] === value ? same : [same[0], value];
    if (same[1] === value) shared++;
  }
  if (shared === headers.length && shared === earlier.length) fields.headers = earlier;
}
