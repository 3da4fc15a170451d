import { decodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { JsonTokens } from "../../wire/json-tokens.ts";

/** A name, and the canonical text of its value. */
export type Member = readonly [name: string, text: string];

/** The members of a valid JSON object, straight from its text: a tree of millions of values would take gigabytes. */
export function canonicalMembers(validText: string): Member[] {
  const tokens = new JsonTokens(validText);
  tokens.next();
  return membersOf(tokens);
}

/** The hash of an instance's canonical text, without these top-level members. */
export function canonicalId(members: readonly Member[], codecs: Codecs, ...leftOut: string[]): string {
  const text = objectText(members.filter(([name]) => !leftOut.includes(name)));
  return `sha256:${codecs.sha256().update(text).digest()}`;
}

function canonical(tokens: JsonTokens, token: string): string {
  if (token === '"') return quoted(tokens.string());
  if (token === "{") return objectText(membersOf(tokens));
  if (token !== "[") return token;
  const items: string[] = [];
  for (let next = tokens.next(); next !== "]"; next = tokens.next()) items.push(canonical(tokens, next));
  return `[${items.join(",")}]`;
}

function membersOf(tokens: JsonTokens): Member[] {
  const members: Member[] = [];
  while (tokens.next() !== "}") members.push([tokens.string(), canonical(tokens, tokens.next())]);
  return members;
}

function objectText(members: readonly Member[]): string {
  if (members.length === 0) return "{}";
  const ordered = members.map(([name, text]) => ({ order: orderOf(name), text: `${quoted(name)}:${text}` }));
  ordered.sort((a, b) => (a.order < b.order ? -1 : 1));
  return `{${ordered.map(({ text }) => text).join(",")}}`;
}

/** By UTF-8 bytes, which JavaScript's own order of strings differs from past U+FFFF. */
function orderOf(name: string): string {
  return /^[ -~]*$/.test(name) ? name : decodeLatin1(encodeUtf8(name));
}

/** Go reads half a surrogate pair as U+FFFD. */
function quoted(text: string): string {
  if (!/[\u2028\u2029\ud800-\udfff]/.test(text)) return JSON.stringify(text);
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, "\uFFFD"))
    .replaceAll("\u2028", "\\u2028")
    .replaceAll("\u2029", "\\u2029");
}
