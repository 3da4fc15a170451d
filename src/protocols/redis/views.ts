import { Blanker } from "../../match/blanker.ts";
import { canonicalJson } from "../../match/canonical.ts";
import { type AnswerView, describeCallOutcome } from "../../match/difference/answer-changes.ts";
import { spellJson } from "../../match/difference/spelling.ts";
import type { IgnoreRule } from "../../match/ignore-rule.ts";
import type { AnswerMixer } from "../../match/mix/answer-fields.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import { type Content, type Json, JsonNumber, type RequestView } from "../../model/request-view.ts";
import { type ByteCall, bodyPieces, bytesIn, sizeOf } from "../../model/run.ts";
import { parseJson } from "../../wire/json.ts";
import { chunkedSizes, unchunker } from "../../wire/redis/chunked-strings.ts";
import { isError, parseValues, type Value } from "../../wire/redis/values.ts";
import type { CallViews, ViewSettings } from "../protocol.ts";
import { commandName, firstArgument, isNamedValue } from "./command-table.ts";
import { factsOf, serverUrl } from "./head.ts";
import { MOST_COMPARED_BYTES, type Question, QuestionReader, RunningDigest } from "./question.ts";
import { errorCodeOf, ifReadable, replyOf } from "./recorded.ts";
import { replyMixer } from "./reply-mixer.ts";
import { contentOf, quoted, readable } from "./spelling.ts";

/** Reads commands and replies for what they mean, with the values that may vary taken out. */
export class RedisViews implements CallViews<ByteCall> {
  readonly blanker: Blanker;
  readonly #settings: ViewSettings;
  /** Whether a rule names a place in JSON, and so may apply inside a string that holds JSON. */
  readonly #looksInside: boolean;

  constructor(settings: ViewSettings) {
    const rules: readonly IgnoreRule[] = (settings.ignore ?? []).filter(({ builtIn }) => !builtIn);
    this.#settings = settings;
    this.blanker = new Blanker(rules);
    this.#looksInside = rules.some(({ path }) => path);
  }

  question(call: ByteCall): Question {
    const reader = new QuestionReader(this.#settings.hasher);
    for (const bytes of bytesIn(bodyPieces(call, "request"))) reader.add(this.#settings.codecs.latin1(bytes));
    return reader.finish();
  }

  request(call: ByteCall): RequestView {
    return this.view(call.request, this.question(call));
  }

  /** The content is like `{"database": "0", "SET": {"arg1": "key", "arg2": "value"}}`, which gives rules their paths. */
  view(head: ByteCallHead, { commands, rest }: Question): RequestView {
    const { command, database, resp, isQueued, reply } = factsOf(head);
    const all = commands.map((words) => this.#command(words));
    const own = all.pop() ?? new Map();
    const value = new Map<string, Json>([["database", database], ["protocol", `RESP${resp}`], ...own]);
    if (isQueued) value.set("inside", "MULTI");
    if (reply) value.set("reply", reply);
    if (all.length > 0) for (const [name, context] of this.#blanked("after", all)) value.set(name, context);
    if (rest) value.set("sha256 of the rest", rest);
    return { method: command, location: serverUrl(head), query: [], conditions: [], content: { kind: "json", value } };
  }

  answer(call: ByteCall): AnswerView {
    const reply = replyOf(call, 256);
    const status = errorCodeOf(reply) ?? (reply && "answered");
    // Whether the program or its connection ended first is chance, and says nothing of a subscription.
    const ending = reply && call.failure?.side === "request" ? { ...call, failure: undefined } : call;
    return {
      outcome: describeCallOutcome(ending, status),
      headers: [],
      content: this.#replies(call),
      sent: [],
      received: [],
    };
  }

  mixer(good: ByteCall, bad: ByteCall): AnswerMixer | undefined {
    return replyMixer(good, bad);
  }

  #replies(call: ByteCall): Content {
    const { codecs, hasher } = this.#settings;
    const pieces = bodyPieces(call, "response");
    function* texts(): Generator<string> {
      for (const bytes of bytesIn(pieces)) yield codecs.latin1(bytes);
    }
    const values =
      sizeOf(pieces) > MOST_COMPARED_BYTES ? undefined : ifReadable(() => parseValues([...texts()].join("")));
    if (values) {
      const all = values.map((value) => this.#value(value));
      return { kind: "json", value: this.#blanked("reply", all.length === 1 ? (all[0] ?? null) : all) };
    }
    const digest = new RunningDigest(hasher);
    const sizes = ifReadable(() => chunkedSizes(texts()));
    const joined = sizes ? unchunker(sizes) : String;
    for (const text of texts()) digest.add(joined(text));
    return { kind: "digest", sha256: digest.finish() };
  }

  #command(words: readonly string[]): ReadonlyMap<string, Json> {
    const name = commandName(words);
    const first = firstArgument(name);
    const values = new Map<string, Json>();
    for (const [index, word] of words.entries()) {
      if (index < first) continue;
      // A hash's value stands under its field's name, so that a rule can give that name alone.
      const field =
        /^(?:HM?SET|XADD)/.test(name) && isNamedValue(name, index, words.length) ? words[index - 1] : undefined;
      const value = this.#string(word);
      values.set(`arg${index - first + 1}`, field && /^[\w-]{1,64}$/.test(field) ? new Map([[field, value]]) : value);
    }
    return this.#blanked(name.replace(" ", "_"), values);
  }

  #value(value: Value): Json {
    const { type, text, items } = value;
    if (!items) {
      if (isError(value)) return new Map([["error", this.#string(text)]]);
      if (type === "_" || type === "#") return type === "_" ? null : text === "t";
      return ":,(".includes(type) && /^-?\d/.test(text) ? new JsonNumber(text) : this.#string(contentOf(value));
    }
    const all = items.map((item) => this.#value(item));
    if (type === "~")
      return all
        .map((item) => [canonicalJson(item), item] as const)
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([, item]) => item);
    if (type !== "%") return all;
    const keyOf = (key: Json): string => (typeof key === "string" ? key : canonicalJson(key));
    return new Map(all.flatMap((key, at) => (at % 2 === 0 ? [[keyOf(key), all[at + 1] ?? null] as const] : [])));
  }

  #string(bytes: string): Json {
    const text = readable(bytes);
    if (text === undefined) return new Map([["binary", quoted(bytes).slice(1, -1)]]);
    const json = this.#looksInside && /^\s*[[{]/.test(text) ? parseJson(this.blanker.jsonSource(text)) : undefined;
    if (json === undefined) return text;
    // To Redis it is a string, so its spelling counts unless a rule has taken something out of it.
    const blanked = spellJson(this.blanker.json(json));
    return blanked === spellJson(json) ? text : blanked;
  }

  #blanked(name: string, value: Json): ReadonlyMap<string, Json> {
    const blanked = this.blanker.json(new Map([[name, value]]));
    return blanked instanceof Map ? blanked : new Map();
  }
}
