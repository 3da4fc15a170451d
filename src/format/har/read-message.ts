import { encodeLatin1, encodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { headerParameter } from "../../wire/multipart.ts";
import { headerOf, type SavedMessage } from "../conversion/fit-headers.ts";
import type { JsonField } from "../conversion/json-field.ts";
import { foreignCharset } from "./charset.ts";
import { bytesSavedAsLatin1, encodeEscapedUtf8 } from "./text-bytes.ts";

export interface HarMessage extends SavedMessage {
  /** There was a body, and the HAR hasn't all of it. */
  readonly lost: boolean;
}

type Body = Pick<HarMessage, "headers" | "body"> & { readonly lost?: boolean };

/** A request with its `postData`, or a response with its `content`. */
export function readMessage(message: JsonField, content: JsonField): HarMessage {
  const listed = readHeaders(message.at(message.at("_headers").exists ? "_headers" : "headers"));
  const { headers, body, lost } = readBody(content, withType(listed, content));
  const sizes = [
    content.at("size").number(0),
    Number(headerValue(listed, "content-length")),
    // Some count the framing of an empty body here, but those save its text.
    content.at("text").exists ? 0 : message.at("bodySize").number(0),
  ];
  const trailers = readHeaders(message.at("_trailers"));
  const { value: decoded } = content.at("_decoded");
  return {
    headers,
    body,
    trailers: trailers.length > 0 ? trailers : undefined,
    decoded: typeof decoded === "boolean" ? decoded : undefined,
    lost: lost || (body.length === 0 && decoded !== true && sizes.some((size) => size > 0)),
  };
}

function readHeaders(list: JsonField): Header[] {
  return list.items().flatMap((header) => {
    const [name, value] = Array.isArray(header.value) ? header.items() : [header.at("name"), header.at("value")];
    const written = name?.text().trim() ?? "";
    if (written === "" || written.startsWith(":")) return [];
    // Browsers join repeats of Set-Cookie with line feeds.
    return (value?.text("") ?? "").split(/\r?\n/).map((line) => headerOf(written, line.trim()));
  });
}

/** Some tools name the type only beside the body. */
function withType(headers: Header[], content: JsonField): Header[] {
  const type = content.at("mimeType").text("");
  const isNamed = headerValue(headers, "content-type") !== undefined;
  return isNamed || !type.includes("/") ? headers : [...headers, headerOf("Content-Type", type)];
}

function readBody(content: JsonField, headers: readonly Header[]): Body {
  const text = content.at("text").text("");
  if (text === "") return bodyFromParams(content.at("params").items(), headers);
  const encoding = content.at("encoding").text("") || content.at("_encoding").text("");
  if (encoding.trim().toLowerCase() === "base64") return { headers, body: content.at("text").base64() };
  const charset = foreignCharset(text, headers);
  if (!charset) {
    // mitmproxy has the size of the compressed body in `size`.
    const [size, saved] = [content.at("size").number(0), content.at("compression").number(0)];
    const latin1 = bytesSavedAsLatin1(text, headers, size === text.length ? size : size + saved);
    return { headers, body: latin1 ?? encodeEscapedUtf8(text) };
  }
  if (/^(iso-8859-1|latin-?1|windows-1252)$/.test(charset) && !/[\u0100-\uffff]/.test(text))
    return { headers, body: encodeLatin1(text) };
  const relabel = ([name, value]: Header): Header =>
    name.toLowerCase() === "content-type" ? [name, value.replace(/charset\s*=[^;]*/i, "charset=utf-8")] : [name, value];
  return { headers: headers.map(relabel), body: encodeUtf8(text) };
}

function bodyFromParams(params: readonly JsonField[], headers: readonly Header[]): Body {
  if (params.length === 0) return { headers, body: NO_BYTES };
  const type = headerValue(headers, "content-type") ?? "";
  if (!/^\s*multipart\//i.test(type)) {
    const fields = params.map((param): [string, string] => [param.at("name").text(), param.at("value").text("")]);
    return { headers, body: encodeUtf8(new URLSearchParams(fields).toString()) };
  }
  const named = headerParameter(type, "boundary");
  const boundary = named || "codeinstances-imported-form";
  const bounded = ([name, value]: Header): Header =>
    !named && name.toLowerCase() === "content-type" ? [name, `${value}; boundary=${boundary}`] : [name, value];
  return {
    headers: headers.map(bounded),
    body: encodeUtf8(`${params.map((param) => `--${boundary}\r\n${formPart(param)}\r\n`).join("")}--${boundary}--\r\n`),
    lost: params.some((param) => param.at("fileName").exists && /^(\(binary\))?$/.test(param.at("value").text(""))),
  };
}

function formPart(param: JsonField): string {
  const quoted = (name: string): string =>
    `"${param
      .at(name)
      .text()
      .replace(/["\r\n]/g, encodeURIComponent)}"`;
  const filename = param.at("fileName").exists ? `; filename=${quoted("fileName")}` : "";
  const type = param.at("contentType").text("");
  const head = `Content-Disposition: form-data; name=${quoted("name")}${filename}${type && `\r\nContent-Type: ${type}`}`;
  return `${head}\r\n\r\n${param.at("value").text("")}`;
}
