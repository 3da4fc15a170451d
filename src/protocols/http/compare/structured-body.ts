import { isList, isObject } from "../../../match/difference/spelling.ts";
import { writeJson } from "../../../match/mix/json-fields.ts";
import { textOf } from "../../../model/bytes.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import type { Json } from "../../../model/request-view.ts";
import { parseJson } from "../../../wire/json.ts";

/** A body that can be taken apart into fields, and put together again. */
export interface StructuredBody {
  readonly value: Json;
  /** Two bodies can swap fields only if this is the same. */
  readonly outline: string;
  write(value: Json): string;
}

const DATA_LINE = /^(data: ?)([^\r\n]*)/gm;

export function structuredBody(body: Uint8Array, headers: readonly Header[]): StructuredBody | undefined {
  const text = textOf(body) ?? "";
  if (/^text\/event-stream/i.test(headerValue(headers, "content-type") ?? "")) return eventStream(text);
  const value = parseJson(text);
  return value === undefined ? undefined : { value, outline: "json", write: writeJson };
}

/** Server-sent events, as `{events: [the data of each]}`. */
function eventStream(text: string): StructuredBody {
  const events = Array.from(
    text.matchAll(DATA_LINE),
    ([, , data = ""]) => (/^[[{]/.test(data) && parseJson(data)) || data,
  );
  return {
    value: new Map([["events", events]]),
    outline: `events ${text.match(/^(?:data:|event:.*)/gm)?.join()}`,
    write(value): string {
      const list = (isObject(value) && value.get("events")) || [];
      const written = (isList(list) ? list : []).map((data) => (typeof data === "string" ? data : writeJson(data)));
      let next = 0;
      return text.replace(DATA_LINE, (_, start: string) => start + written[next++]);
    },
  };
}
