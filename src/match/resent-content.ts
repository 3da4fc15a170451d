import { textOf } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import type { Header } from "../model/http.ts";
import { type Json, ResentObject } from "../model/request-view.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import { parseJson } from "../wire/json.ts";
import { ResentJson } from "../wire/resent-json.ts";
import { isObject } from "./difference/spelling.ts";
import { hasPatternPlaceholder } from "./fill-placeholders.ts";

const AS_JSON: readonly Header[] = [["content-type", "application/json"]];

/** Takes the credentials out of large JSON requests and parses them. Each object that they resend goes through that once. */
export class ResentContent {
  readonly #sanitizer: Sanitizer | undefined;
  readonly #resent: ResentJson<ResentObject>;
  #revision: number | undefined;

  constructor(codecs: Codecs, sanitizer: Sanitizer | undefined) {
    this.#sanitizer = sanitizer;
    this.#resent = new ResentJson(codecs, (bytes) => {
      const members = this.#parsed(bytes);
      return members && new ResentObject(members);
    });
  }

  /** What was read under another revision may hold a credential that has come to light since. */
  revision(): number | undefined {
    return this.#sanitizer ? this.#sanitizer.revision?.() : 0;
  }

  /** Undefined for a body that has to be read whole. One with a pattern's placeholder is among those. */
  read(bytes: Uint8Array): Json | undefined {
    const revision = this.revision();
    if (revision === undefined) return undefined;
    if (revision !== this.#revision) this.#resent.forget();
    this.#revision = revision;
    const split = this.#resent.split(bytes);
    const rest = split && this.#parsed(split.rest);
    // A credential that one part of the body has shown may be in another too.
    if (!split || !rest || this.revision() !== revision) return undefined;
    return split.lists.reduce<Json | undefined>((value, { path, items }) => withList(value, path, items), rest);
  }

  #parsed(bytes: Uint8Array): ReadonlyMap<string, Json> | undefined {
    const plain = this.#sanitizer?.body(bytes, AS_JSON) ?? bytes;
    const text = hasPatternPlaceholder(plain) ? undefined : textOf(plain);
    const value = text === undefined ? undefined : parseJson(text);
    return value !== undefined && isObject(value) ? value : undefined;
  }
}

/** Undefined if the path leads nowhere, as when a key was itself a credential. */
function withList(value: Json | undefined, [key, ...deeper]: readonly string[], items: Json): Json | undefined {
  if (value === undefined || key === undefined) return value === undefined ? undefined : items;
  const member = isObject(value) ? withList(value.get(key), deeper, items) : undefined;
  return member !== undefined && isObject(value) ? new Map(value).set(key, member) : undefined;
}
