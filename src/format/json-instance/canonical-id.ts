import { sha256 } from "hash-wasm";
import { decodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import { type Json, JsonNumber } from "../../model/request-view.ts";

/** The hash of an instance's canonical text, without these top-level members. */
export async function canonicalId(members: ReadonlyMap<string, Json>, ...leftOut: string[]): Promise<string> {
  const kept = new Map([...members].filter(([name]) => !leftOut.includes(name)));
  return `sha256:${await sha256(encodeUtf8(canonical(kept)))}`;
}

function canonical(value: Json): string {
  if (value instanceof JsonNumber) return value.text;
  if (typeof value === "string") return quoted(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!(value instanceof Map)) return String(value);
  // By UTF-8 bytes, which JavaScript's own order of strings differs from past U+FFFF.
  const members = [...value].map(([name, member]) => ({ name, member, order: decodeLatin1(encodeUtf8(name)) }));
  members.sort((a, b) => (a.order < b.order ? -1 : 1));
  return `{${members.map(({ name, member }) => `${quoted(name)}:${canonical(member)}`).join(",")}}`;
}

/** Go reads half a surrogate pair as U+FFFD. */
function quoted(text: string): string {
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, "\uFFFD"))
    .replaceAll("\u2028", "\\u2028")
    .replaceAll("\u2029", "\\u2029");
}
