import { Blanker } from "../../../match/blanker.ts";
import { canonicalJson } from "../../../match/canonical.ts";
import { isObject } from "../../../match/difference/spelling.ts";
import { fillPlaceholders } from "../../../match/fill-placeholders.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { embeddedJson } from "../../../match/json-text.ts";
import { decodeLatin1, decodeUtf8, encodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import { GAP } from "../../../model/placeholders.ts";
import type { Json, RequestView } from "../../../model/request-view.ts";
import type { Sanitizer } from "../../../model/sanitizer.ts";
import { callName, databaseUrl, headerText, kindOf, settingsOf } from "../head.ts";
import { redactHeaders, redactRequest } from "../redact/requests.ts";
import type { Redact } from "../redact/values.ts";
import { parameterTexts, type Request, sqlOf, statementsIn } from "../request.ts";
import { madeUpNameIn } from "../sql/made-up-name.ts";

/** A request's texts by name, without secrets: `sql`, `$1`, `transaction`, `settings.search_path` and so on. */
export type Fields = ReadonlyMap<string, string | null>;

export interface Asked {
  readonly head: ByteCallHead;
  readonly request: Request;
  readonly fields: Fields;
}

const SETTINGS = "settings.";
/** These say in what state the connection was, which for a routine call depends on the pool. */
const CONTEXT = ["transaction", "settings"];

/** Reads live and recorded requests alike, for matching and for comparing. */
export class RequestReader {
  readonly blanker: Blanker;
  readonly redact: Redact;
  readonly #hasPaths: boolean;

  constructor({ sanitizer, ignore = [] }: { readonly sanitizer?: Sanitizer; readonly ignore?: readonly IgnoreRule[] }) {
    this.blanker = new Blanker(ignore);
    this.redact = (text) => sanitizer?.body(text, []) ?? text;
    this.#hasPaths = ignore.some(({ path, inValue, builtIn }) => path && !inValue && !builtIn);
  }

  read(given: ByteCallHead, unredacted: Request): Asked {
    const head = { ...given, headers: redactHeaders(given.headers, this.redact) };
    const request = redactRequest(unredacted, this.redact);
    const [name, number] = headerText(head, "alias")?.split(" ") ?? [];
    // An older file may give an alias to a table or a value too.
    const isMadeUp = name !== undefined && name === madeUpNameIn(statementsIn(request));
    const sql = isMadeUp ? sqlOf(request).replaceAll(name, `(name ${number})`) : sqlOf(request);
    const { values = [] } = request.functionCall ?? request.binding ?? {};
    const fields = new Map<string, string | null>([
      ["database", databaseUrl(head)],
      ["user", headerText(head, "user") ?? ""],
      ["sql", withEncoding(sql, request.sql)],
      ...parameterTexts(request).map((text, at) => [`$${at + 1}`, text && withEncoding(text, values[at])] as const),
    ]);
    const [begin, fetch] = [headerText(head, "begin"), headerText(head, "fetch")];
    if (request.maxRows) fields.set("rows", `${request.maxRows}`);
    if (fetch) fields.set("fetch", fetch);
    if (begin) fields.set("transaction", begin);
    for (const [setting, value] of settingsOf(head)) fields.set(SETTINGS + setting, value);
    return { head, request, fields };
  }

  /** What `--ignore` has left of the fields. */
  content({ fields }: Pick<Asked, "fields">): Map<string, Json> {
    const [own, settings] = [new Map<string, Json>(), new Map<string, Json>()];
    for (const [name, text] of fields) {
      if (name.startsWith(SETTINGS)) settings.set(name.slice(SETTINGS.length), text);
      else if (name !== "database" && name !== "user") own.set(name, text);
    }
    const blanked = this.#blanked(own.set("settings", settings));
    if (!this.#hasPaths) return blanked;
    // A rule may also name a field of the JSON in a parameter.
    for (const [name, text] of blanked)
      if (name.startsWith("$") && typeof text === "string") blanked.set(name, embeddedJson(text) ?? text);
    return this.#blanked(blanked);
  }

  /** Equal for requests that are the same. Without `inContext`, a `prepare` call is the same whatever it binds. */
  key({ head, fields }: Pick<Asked, "head" | "fields">, inContext = true): string {
    const [kind, content] = [kindOf(head), this.content({ fields })];
    for (const name of inContext ? [] : content.keys())
      if (CONTEXT.includes(name) || (kind === "prepare" && name !== "sql")) content.delete(name);
    return canonicalJson([
      kind ?? "",
      this.blanker.text(fields.get("database") ?? ""),
      fields.get("user") ?? "",
      content,
    ]);
  }

  /** `copied` is the data of a COPY. */
  view(asked: Asked, copied?: string): RequestView {
    const [{ method, url }, content] = [callName(asked.head), this.content(asked)];
    if (copied !== undefined) content.set("copy", copied);
    const user = asked.fields.get("user") ?? "";
    return {
      method,
      location: this.blanker.text(url),
      query: [],
      conditions: [["user", user]],
      content: { kind: "json", value: content },
    };
  }

  #blanked(content: Map<string, Json>): Map<string, Json> {
    const blanked = this.blanker.json(content);
    return new Map(isObject(blanked) ? blanked : content);
  }
}

/** Whether a `--redact` pattern took out text that a replay doesn't know. */
export function hasGaps({ fields }: Asked): boolean {
  return [...fields.values()].some((text) => (text?.search(GAP) ?? -1) >= 0);
}

/** The live request, with the recorded one's gaps wherever they line up. */
export function withGapsOf(recorded: Asked, live: Asked): Asked {
  const filled = Array.from(live.fields, ([name, text]) => {
    const model = recorded.fields.get(name);
    return [name, text && model ? decodeUtf8(fillPlaceholders(encodeUtf8(model), encodeUtf8(text))) : text] as const;
  });
  return { ...live, fields: new Map(filled) };
}

/** `é` reads the same from UTF-8 and from Latin-1, but the server gets other bytes. A mark by each word leaves JSON whole. */
function withEncoding(text: string, bytes: Uint8Array | null | undefined): string {
  const isLatin1 = bytes?.length === text.length && /[\x80-\xff]/.test(text) && decodeLatin1(bytes) === text;
  return isLatin1 ? text.replace(/[\x80-\xff][\w\x80-\xff]*/g, "$& (in Latin-1)") : text;
}
