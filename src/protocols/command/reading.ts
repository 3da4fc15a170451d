import { Blanker } from "../../match/blanker.ts";
import { contentChanges, within } from "../../match/difference/content-changes.ts";
import { jsonChanges } from "../../match/difference/json-changes.ts";
import { fillPlaceholders } from "../../match/fill-placeholders.ts";
import type { IgnoreRule } from "../../match/ignore-rule.ts";
import { decodeLatin1, encodeLatin1, encodeUtf8, textOf } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import { type Change, firstChanges } from "../../model/change.ts";
import type { Json } from "../../model/request-view.ts";
import type { Sanitizer } from "../../model/sanitizer.ts";
import { literalPattern } from "../../model/strings.ts";
import { parseJson } from "../../wire/json.ts";
import { factOf, lineOf, wordsOf } from "./head.ts";
import { withoutCredentials } from "./redaction.ts";

const RUN_FOLDER = "$RUN_FOLDER";

/** What a command's words and streams mean: without credentials, ignored values, and the folder that the run was in. */
export class CommandReader {
  readonly blanker: Blanker;
  readonly #sanitizer: Sanitizer | undefined;
  readonly #bases: RegExp | undefined;

  /** `heads` say which folders the runs that are compared started in. */
  constructor(heads: readonly ByteCallHead[], ignore: readonly IgnoreRule[] | Blanker = [], sanitizer?: Sanitizer) {
    this.blanker = ignore instanceof Blanker ? ignore : new Blanker(ignore);
    this.#sanitizer = sanitizer;
    const bases = [...new Set(heads.map((head) => factOf(head, "base")))].filter((base) => base.length > 1);
    const sources = bases.sort((a, b) => b.length - a.length).map((base) => literalPattern(asBytes(base)));
    this.#bases = bases.length > 0 ? new RegExp(`(?<![\\w.])(?:${sources.join("|")})(?![\\w.-])`, "g") : undefined;
  }

  /**
   * The members are `command` and `folder`, and the few facts that make another call of the same words. What lines up with
   * a gap that `--redact` left in the `recorded` head reads as that gap.
   */
  head(given: ByteCallHead, recorded?: ByteCallHead): ReadonlyMap<string, Json> {
    const head = this.#sanitizer ? withoutCredentials(given, this.#sanitizer) : given;
    const anywhere = (text: string, model = ""): string =>
      textOf(fillPlaceholders(this.#withoutBases(encodeUtf8(model)), this.#withoutBases(encodeUtf8(text)))) ?? text;
    const fact = (name: Parameters<typeof factOf>[1]): string =>
      anywhere(factOf(head, name), recorded && factOf(recorded, name));
    const [words, models] = [wordsOf(head), recorded ? wordsOf(recorded) : []];
    // A folder with a space in its name must not change how the word is quoted.
    const command = lineOf(words.map((word, at) => anywhere(word, models[at]).replaceAll(RUN_FOLDER, "%RUN_FOLDER%")));
    const facts = (["own-name", "script", "stage"] as const).map((name) => [name, fact(name)] as const);
    return this.#blanked([
      ["command", command.replaceAll("%RUN_FOLDER%", RUN_FOLDER)],
      ["folder", fact("folder")],
      ...facts.filter(([, value]) => value !== ""),
    ]);
  }

  /** Its one member has the stream's name, unless a rule ignores all of it. Undefined for bytes that aren't text. */
  stream(name: string, bytes: Uint8Array): ReadonlyMap<string, Json> | undefined {
    const text = textOf(this.comparable(bytes));
    if (text === undefined) return undefined;
    const json = /^\s*[[{]/.test(text) ? parseJson(this.blanker.jsonSource(text)) : undefined;
    return this.#blanked([[name, json ?? text]]);
  }

  streamChanges(name: string, recorded: Uint8Array, given: Uint8Array): Change[] {
    const live = fillPlaceholders(this.comparable(recorded), this.comparable(given));
    const [before, after] = [this.stream(name, recorded), this.stream(name, live)];
    if (before && after) return memberChanges(before, after);
    const binary = (bytes: Uint8Array) => ({ kind: "binary", bytes: this.comparable(bytes) }) as const;
    return [...contentChanges(binary(recorded), binary(live))].map((change) => within(name, change));
  }

  /** Without credentials and the run's folder. */
  comparable(bytes: Uint8Array): Uint8Array {
    return this.#withoutBases(this.#sanitizer?.body(bytes, []) ?? bytes);
  }

  #withoutBases(bytes: Uint8Array): Uint8Array {
    return this.#bases ? encodeLatin1(decodeLatin1(bytes).replace(this.#bases, () => RUN_FOLDER)) : bytes;
  }

  #blanked(members: readonly (readonly [string, Json])[]): ReadonlyMap<string, Json> {
    const blanked = this.blanker.json(new Map(members));
    return blanked instanceof Map ? blanked : new Map();
  }
}

export function memberChanges(before: Json, after: Json): Change[] {
  return firstChanges(jsonChanges({ path: "", rule: "" }, before, after));
}

function asBytes(text: string): string {
  return decodeLatin1(encodeUtf8(text));
}
