// A call without what differs between any two live runs: ids that were handed out, the time of day, and token counts.
// This only decides what a reader is shown first. It never makes two runs the same.
import { remembered } from "../../model/remembered.ts";
import {
  type Content,
  type Field,
  type Json,
  JsonNumber,
  type RequestView,
  ResentObject,
} from "../../model/request-view.ts";
import { detached } from "../../model/strings.ts";
import { embeddedJson } from "../json-text.ts";
import type { AnswerView } from "./answer-changes.ts";
import { isList, isObject, spellJson } from "./spelling.ts";

const [ID, TIME] = ["(id)", "(time)"];

const ID_KEY = /(?:^|[_-])(?:id|uuid|nonce|fingerprint)$|[a-z]I[dD]$/;
/** Model APIs hand these out, however short they are. `order_1841` is no such id. */
const ISSUED_ID =
  /^(?:chatcmpl|cmpl|call|toolu|srvtoolu|tooluse|msg|resp|req|gen|fc|rs|fp|item|event|sess|conv)[-_][\w-]+$/;
/** A model's hidden reasoning is sealed afresh each time, and Gemini's ids have no prefix to know them by. */
const FRESH_KEY = /^(?:signature|thought_?signature|encrypted_content|obfuscation|responseId)$/i;
const TIME_KEY = /^(?:(?:created|updated|started|completed|finished|expires)(?:_at|At)?|timestamp|createTime)$/;
const UNIX_TIME = /^1\d{9}(?:\d{3}){0,3}(?:\.\d+)?$/;
/** As Ollama and Bedrock measure a turn. */
const MEASURE_KEY = /^(?:(?:prompt_)?eval_count|(?:total|load|(?:prompt_)?eval)_duration|latencyMs)$/;

const ID_IN_TEXT =
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|(?<![a-z\d]|sha256:)(?=[a-z]{0,63}\d+[a-z]+\d)[a-z\d]{16,64}(?![a-z\d])/gi;
/** In capitals, as an account's or a parcel's number is written. A UUID has dashes, and a ULID 26 characters from a 0. */
const REFERENCE_NUMBER = /^(?!0.{25}$)[A-Z\d]+$/;
/** Quicker to find than an id. In JSON, an escape such as `\n` may run into it. */
const LONG_WORD = /\\?\b[\w-]{16,}/g;
const ESCAPE = /^\\[nrt]/;
const TIME_IN_TEXT = /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?/g;
/** A time on the full minute or at the end of a day was most likely chosen, as for a meeting, and not read off a clock. */
const CHOSEN_TIME = /:00(?:[.,]0+)?$|23:59:59/;
/** A time in a text may be of any zone. */
const DAY = 24 * 60 * 60 * 1000;
/** Such as an image in base64, pieces of which look like ids. */
const ENCODED_DATA = /^(?:data:[^,]{0,100},)?[\w+/=-]{200}/;

const MOST_KNOWN_CHARACTERS = 8_000_000;
/** Images in base64 would bring millions. */
const MOST_IDS = 1_000_000;

/** Adds the words of a text that look like ids. The text may be JSON. */
export function gatherIds(text: string, ids: Set<string>): void {
  if (ids.size >= MOST_IDS) return;
  for (const word of text.match(LONG_WORD) ?? [])
    for (const id of word.replace(ESCAPE, "").match(ID_IN_TEXT) ?? []) if (!ids.has(id)) ids.add(detached(id));
}

/** What tells the ids and times of one run from those that are data. */
export interface RunFacts {
  /** From `gatherIds`. */
  readonly ids: ReadonlySet<string>;
  /** Milliseconds since 1970. */
  readonly from: number;
  readonly until: number;
}

export class SteadyViews {
  readonly #runs: readonly RunFacts[];
  /** Each turn of a conversation sends all the earlier texts again. */
  readonly #known = new Map<string, string>();
  #knownCharacters = 0;
  readonly #resent = remembered((item: ResentObject): Json => this.#members(item, new ResentObject()));

  constructor(runs: readonly RunFacts[]) {
    this.#runs = runs;
  }

  request(view: RequestView): RequestView {
    const { location, query, content } = view;
    return { ...view, location: this.#text(location), query: this.#fields(query), content: this.#content(content) };
  }

  answer({ outcome, headers, content, sent, received }: AnswerView): AnswerView {
    return {
      outcome,
      headers: this.#fields(headers),
      content: this.#content(content),
      sent: sent.map((message) => this.#json(message)),
      received: received.map((message) => this.#json(message)),
    };
  }

  #content(content: Content): Content {
    if (content.kind === "json") return { ...content, value: this.#json(content.value) };
    if (content.kind === "form") return { ...content, fields: this.#fields(content.fields) };
    return content.kind === "text" ? { ...content, text: this.#text(content.text) } : content;
  }

  #fields(fields: readonly Field[]): Field[] {
    return fields.map(([name, value]) => [name, this.#string(value, name)]);
  }

  #json(value: Json, key = ""): Json {
    if (typeof value === "string") return this.#string(value, key);
    if (value instanceof JsonNumber) return TIME_KEY.test(key) && UNIX_TIME.test(value.text) ? TIME : value;
    if (isList(value)) return value.map((item) => this.#json(item, key));
    if (value instanceof ResentObject) return this.#resent(value);
    return isObject(value) ? this.#members(value, new Map()) : value;
  }

  #members(value: ReadonlyMap<string, Json>, members: Map<string, Json>): Json {
    for (const [name, member] of value) {
      const isRpcId = name === "id" && value.has("jsonrpc");
      if (!isRpcId && !MEASURE_KEY.test(name) && !isTokenCount(name, member))
        members.set(name, this.#json(member, name));
    }
    return members;
  }

  #string(text: string, key: string): string {
    if (FRESH_KEY.test(key) && !/\s/.test(text)) return ID;
    if (ID_KEY.test(key) && ISSUED_ID.test(text)) return ID;
    if (TIME_KEY.test(key)) return UNIX_TIME.test(text) ? TIME : this.#text(text, true);
    return this.#known.get(text) ?? this.#learn(detached(text));
  }

  #learn(text: string): string {
    const inner = embeddedJson(text);
    const steady = inner === undefined ? this.#text(text) : spellJson(this.#json(inner));
    if (this.#knownCharacters > MOST_KNOWN_CHARACTERS) {
      this.#known.clear();
      this.#knownCharacters = 0;
    }
    this.#known.set(text, steady);
    this.#knownCharacters += text.length;
    return steady;
  }

  #text(text: string, isFromClock = false): string {
    if (ENCODED_DATA.test(text)) return text;
    return text
      .replace(ID_IN_TEXT, (id) => (this.#namesAThing(id) ? id : ID))
      .replace(TIME_IN_TEXT, (time) => (isFromClock || this.#wasNow(time) ? TIME : time));
  }

  /** An id that both runs hold wasn't handed out for either. It may be that of the order that a model chose. */
  #namesAThing(id: string): boolean {
    return REFERENCE_NUMBER.test(id) || this.#runs.every(({ ids }) => ids.has(id));
  }

  #wasNow(time: string): boolean {
    const moment = Date.parse(`${time.slice(0, 10)}T${time.slice(11, 19)}Z`);
    return !CHOSEN_TIME.test(time) && this.#runs.some(({ from, until }) => moment > from - DAY && moment < until + DAY);
  }
}

function isTokenCount(key: string, value: Json): boolean {
  return /^usage(?:Metadata)?$/.test(key) && isObject(value) && [...value.keys()].some((name) => /token/i.test(name));
}
