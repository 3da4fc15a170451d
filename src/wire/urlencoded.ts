import type { Field } from "../model/request-view.ts";

/** The fields of a query or a form, in order. Unlike `URLSearchParams`, it keeps apart bytes that aren't UTF-8. */
export function parseUrlencoded(text: string): Field[] {
  return text
    .split("&")
    .filter((pair) => pair !== "")
    .map((pair) => {
      const equals = pair.indexOf("=");
      return equals === -1 ? [decode(pair), ""] : [decode(pair.slice(0, equals)), decode(pair.slice(equals + 1))];
    });
}

function decode(text: string): string {
  return text.replaceAll("+", " ").replace(/(?:%[0-9a-f]{2}){1,4096}(?:%[89ab][0-9a-f]){0,3}/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      // Lone surrogates, which no valid text decodes to.
      return escapes.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(0xdc00 + Number.parseInt(hex, 16)));
    }
  });
}
