import { type Header, headerValue } from "../../model/http.ts";
import { headerParameter } from "../../wire/multipart.ts";

/** The charset that a message declares, if this text would have other bytes in it than in UTF-8. */
export function foreignCharset(text: string, headers: readonly Header[]): string | undefined {
  const charset = headerParameter(headerValue(headers, "content-type") ?? "", "charset")?.toLowerCase();
  if (!charset || /^utf-?8$/.test(charset)) return undefined;
  return /^utf-?(16|32)/.test(charset) || /\P{ASCII}/u.test(text) ? charset : undefined;
}
