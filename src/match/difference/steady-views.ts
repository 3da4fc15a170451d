// A call without what differs between any two live runs: ids that were handed out, the time of day, and token counts.
// This only decides what a reader is shown first. It never makes two runs the same.
import { type Content, type Field, type Json, JsonNumber, type RequestView } from "../../model/request-view.ts";
import { parseJson } from "../../wire/json.ts";
import type { AnswerView } from "./answer-changes.ts";
import { isList, isObject, spellJson } from "./spelling.ts";

const [ID, TIME] = ["(id)", "(time)"];

const ID_KEY = /(?:^|[_-])(?:id|uuid|nonce|fingerprint)$|[a-z]I[dD]$/;
/** Model APIs hand these out, however short they are. `order_1841` is no such id. */
const ISSUED_ID =
  /^(?:chatcmpl|cmpl|call|toolu|srvtoolu|tooluse|msg|resp|req|fc|rs|fp|item|event|sess|conv)[-_][\w-]+$/;
/** A model's hidden reasoning is sealed afresh each time. */
const SEALED_KEY = /^(?:signature|thought_?signature|encrypted_content|obfuscation)$/i;
const TIME_KEY = /^(?:(?:created|updated|started|completed|finished|expires)(?:_at|At)?|timestamp|createTime)$/;
const UNIX_TIME = /^1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$/;
/** As Ollama and Bedrock measure a turn. */
const MEASURE_KEY = /^(?:(?:prompt_)?eval_count|(?:total|load|(?:prompt_)?eval)_duration|latencyMs)$/;

const ID_IN_TEXT =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<![a-z\d]|sha256:)(?=[a-z]{0,63}\d+[a-z]+\d)[a-z\d]{16,64}(?![a-z\d])/gi;
const TIME_IN_TEXT = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?/g;
/** A time on the full minute was most likely chosen, as for a meeting, and not read off a clock. */
const CHOSEN_TIME = /:00(?:[.,]0+)?$/;
/** Such as an image in base64, pieces of which look like ids. */
const ENCODED_DATA = /^(?:data:[^,]{0,100},)?[\w+/=-]{200}/;

export function steadyRequest(view: RequestView): RequestView {
  const { location, query, content } = view;
  return { ...view, location: steadyText(location), query: query.map(steadyField), content: steadyContent(content) };
}

export function steadyAnswer({ outcome, headers, content, sent, received }: AnswerView): AnswerView {
  return {
    outcome,
    headers: headers.map(steadyField),
    content: steadyContent(content),
    sent: sent.map((message) => steadyJson(message)),
    received: received.map((message) => steadyJson(message)),
  };
}

function steadyContent(content: Content): Content {
  if (content.kind === "json") return { ...content, value: steadyJson(content.value) };
  if (content.kind === "form") return { ...content, fields: content.fields.map(steadyField) };
  return content.kind === "text" ? { ...content, text: steadyText(content.text) } : content;
}

function steadyField([name, value]: Field): Field {
  return [name, steadyString(value, name)];
}

function steadyJson(value: Json, key = ""): Json {
  if (typeof value === "string") return steadyString(value, key);
  if (value instanceof JsonNumber) return TIME_KEY.test(key) && UNIX_TIME.test(value.text) ? TIME : value;
  if (isList(value)) return value.map((item) => steadyJson(item, key));
  if (!isObject(value)) return value;
  const isIncidental = (name: string): boolean =>
    MEASURE_KEY.test(name) || isTokenCount(name, value.get(name) ?? null) || (name === "id" && value.has("jsonrpc"));
  return new Map(
    [...value].flatMap(([name, member]) => (isIncidental(name) ? [] : [[name, steadyJson(member, name)] as const])),
  );
}

function isTokenCount(key: string, value: Json): boolean {
  return /^usage(?:Metadata)?$/.test(key) && isObject(value) && [...value.keys()].some((name) => /token/i.test(name));
}

function steadyString(text: string, key: string): string {
  if (SEALED_KEY.test(key) && !/\s/.test(text)) return ID;
  if (ID_KEY.test(key) && ISSUED_ID.test(text)) return ID;
  if (TIME_KEY.test(key) && UNIX_TIME.test(text)) return TIME;
  // A tool's arguments and its result are often JSON in a string.
  const inner = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
  return inner === undefined ? steadyText(text, TIME_KEY.test(key)) : spellJson(steadyJson(inner));
}

function steadyText(text: string, isFromClock = false): string {
  if (ENCODED_DATA.test(text)) return text;
  return text
    .replace(ID_IN_TEXT, ID)
    .replace(TIME_IN_TEXT, (time) => (isFromClock || !CHOSEN_TIME.test(time) ? TIME : time));
}
