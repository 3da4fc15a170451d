import { type Header, headerValues } from "../../model/http.ts";
import type { Json } from "../../model/request-view.ts";
import type { AnswerField } from "../../model/shrink-result.ts";
import { shortened } from "../../model/wording.ts";
import { spellJson } from "../difference/spelling.ts";
import type { AnswerEvents } from "./answer-events.ts";
import { differingFields } from "./json-fields.ts";

/** Makes answers that are the good one, but for some fields of the bad one. */
export interface AnswerMixer {
  readonly fields: readonly AnswerField[];
  mix(taken: readonly AnswerField[]): Promise<AnswerEvents>;
}

export const LONGEST_VALUE = 200;
/** These describe a body's bytes, so they go with the body and are no difference of their own. */
export const OF_THE_BYTES =
  /^(?:content-(?:length|encoding|md5)|transfer-encoding|(?:content-|repr-)?digest|x-amz-(?:checksum-.*|crc32)|x-goog-(?:hash|stored-content-length)|x-ms-(?:blob-)?content-(?:md5|crc64))$/i;
const OF_THE_MOMENT = /^(?:date|connection|keep-alive)$/i;

export function headerFields(good: readonly Header[], bad: readonly Header[]): AnswerField[] {
  const names = new Set([...good, ...bad].map(([name]) => name.toLowerCase()));
  return [...names].flatMap((name): AnswerField[] => {
    const [one, other] = [good, bad].map((headers) => headerValues(headers, name).join(", "));
    if (one === other || OF_THE_BYTES.test(name) || OF_THE_MOMENT.test(name)) return [];
    const shown = (value = ""): string | null => shortened(value, LONGEST_VALUE) || null;
    return [{ kind: "header", path: `header ${name}`, good: shown(one), bad: shown(other) }];
  });
}

export function jsonAnswerFields(good: Json, bad: Json): AnswerField[] {
  const shown = (value?: Json): string | null =>
    value === undefined ? null : shortened(spellJson(value), LONGEST_VALUE);
  return differingFields(good, bad).map((field) => ({
    kind: "json",
    path: field.path || "$",
    good: shown(field.good),
    bad: shown(field.bad),
  }));
}
