import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { type Header, headerValue, type RequestHead } from "../model/http.ts";
import { REDACTED, variablePlaceholder } from "../model/placeholders.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import { commandCredentials } from "./command-credentials.ts";
import { type FieldSyntax, fieldRule, ISSUED } from "./fields.ts";
import { headerCredentials, redactHeaders } from "./headers.ts";
import { KnownValues } from "./known-values.ts";
import { patternRule } from "./patterns.ts";
import { framingOf, redactFramed } from "./protobuf.ts";
import { applyRules, type Rule } from "./rule.ts";
import { isDistinctive } from "./secret-variables.ts";

export { secretVariables } from "./secret-variables.ts";

export interface RedactorSettings {
  /** By name. A value that is too plain to search for is left alone. */
  readonly variables: ReadonlyMap<string, string>;
  readonly patterns: readonly RegExp[];
  readonly codecs: Codecs;
  /** Replace only the patterns. */
  readonly keepSecrets?: boolean;
}

/** Whether the program gave the bytes or got them. */
export type Direction = "sent" | "received";

const SHORTEST_ISSUED = 12;
const MOST_ISSUED = 64;
const FRAMING_HEADER = /^(?:content-length|(?:content|transfer|grpc)-encoding|host|connection|upgrade|grpc-status)$/i;
const URL_HEADER = /^(?:(?:content-)?location|referer|link|:path)$/i;

export function createRedactor(options: RedactorSettings): Redactor {
  return new Redactor(options);
}

/** Knows what is secret in one run, and what stands for it. Redacting twice changes nothing more. */
export class Redactor implements Sanitizer {
  /** How many secrets have been replaced. */
  replaced = 0;
  readonly codecs: Codecs;
  /** There is nothing to replace. */
  readonly idle: boolean;
  readonly #keepSecrets: boolean;
  readonly #values = new KnownValues();
  /** The rules that need no syntax. */
  readonly #anywhere: readonly Rule[];
  readonly #ruleLists = new Map<string, readonly Rule[]>();
  /** Credentials that the program was handed, oldest first. */
  readonly #issued: string[] = [];

  constructor({ variables, patterns, codecs, keepSecrets = false }: RedactorSettings) {
    this.codecs = codecs;
    this.idle = keepSecrets && patterns.length === 0;
    this.#keepSecrets = keepSecrets;
    for (const [name, value] of variables) this.#addVariable(name, value);
    this.#anywhere = [this.#values.rule, ...(patterns.length > 0 ? [patternRule(patterns)] : [])];
  }

  #addVariable(name: string, value: string): void {
    const placeholder = variablePlaceholder(name);
    if (!this.#keepSecrets && isDistinctive(value) && !placeholder.includes(value))
      this.#values.add(value, placeholder);
  }

  /** From here on, the credentials that this command line spells out are replaced everywhere. */
  learnFrom(command: readonly string[]): void {
    this.#learn(commandCredentials(command));
  }

  #learn(credentials: readonly string[]): void {
    if (!this.#keepSecrets) for (const value of credentials) this.#receive(decodeLatin1(encodeUtf8(value)));
  }

  head<Head extends RequestHead>(request: Head): Head {
    // A key from a file is first seen here, and a server's error or the program's log may repeat it.
    this.#learn(headerCredentials(request.headers).filter((value) => ISSUED.test(value)));
    // The host stays: replay finds a connection's calls by it.
    const url = request.url.replace(/^([^/]*\/\/[^/?#]*)(.*)$/s, (_, origin: string, target: string) =>
      origin.replace(/(\/\/[^:]*:).*@/, `$1${REDACTED}@`).concat(this.url(target, "sent")),
    );
    return { ...request, url, headers: this.headers(request.headers, "sent") };
  }

  headers(headers: readonly Header[], direction: Direction): Header[] {
    const searched = headers.map((header): Header => {
      const [name, value] = header;
      if (FRAMING_HEADER.test(name)) return header;
      return [name, URL_HEADER.test(name) ? this.url(value, direction) : this.#apply(this.#anywhere, value)];
    });
    const redacted = this.#keepSecrets ? searched : redactHeaders(searched);
    this.replaced += redacted.filter(([, value], index) => value !== searched[index]?.[1]).length;
    return redacted;
  }

  body(bytes: Uint8Array, headers: readonly Header[], direction: Direction = "sent"): Uint8Array {
    const rules = this.rules(headers, direction, bytes);
    const redact = (part: Uint8Array, counts = true): Uint8Array => {
      const text = this.codecs.latin1(part);
      const redacted = counts ? this.#apply(rules, text) : applyRules(rules, text);
      return redacted === text ? part : encodeLatin1(redacted);
    };
    return framingOf(headers) ? redactFramed(bytes, headers, this.codecs, redact) : redact(bytes);
  }

  /** An argument, a path or a message. */
  text(text: string, direction: Direction = "sent"): string {
    const bytes = decodeLatin1(encodeUtf8(text));
    const redacted = this.#apply(this.rules([], direction), bytes);
    return redacted === bytes ? text : decodeUtf8(encodeLatin1(redacted));
  }

  /** Replaces only the values that are known, so that text which holds none stays as it is. */
  knownValues(text: string): string {
    return decodeUtf8(encodeLatin1(this.#apply([this.#values.rule], decodeLatin1(encodeUtf8(text)))));
  }

  /** For a body with these headers, which starts with these bytes. */
  rules(headers: readonly Header[], direction: Direction, start?: Uint8Array): readonly Rule[] {
    const type = headerValue(headers, "content-type")?.toLowerCase() ?? "";
    const syntaxes: FieldSyntax[] = ["json", "signedUrl", "proxy"];
    // curl calls any body a form, JSON too.
    if (type.includes("x-www-form-urlencoded") && !/[[{]/.test(String.fromCharCode(start?.[0] ?? 0)))
      syntaxes.push("query");
    if (type.startsWith("multipart/")) syntaxes.push("multipart");
    return this.#rulesFor(syntaxes, direction);
  }

  url(url: string, direction: Direction): string {
    return this.#apply(this.#rulesFor(["query"], direction), url);
  }

  readonly tally = (count: number): void => {
    this.replaced += count;
  };

  #apply(rules: readonly Rule[], text: string): string {
    return applyRules(rules, text, this.tally);
  }

  #rulesFor(syntaxes: readonly FieldSyntax[], direction: Direction): readonly Rule[] {
    const key = direction + syntaxes.join();
    let rules = this.#ruleLists.get(key);
    if (!rules) {
      // What is sent is blanked alike wherever it came from, so that a request with another credential is the same.
      const replace = (value: string): string => (direction === "sent" ? REDACTED : this.#receive(value));
      const asReplayed = (value: string): string =>
        /^REDACTED_\w+_$/.exec(applyRules([this.#values.rule], value))?.[0] ?? value;
      const fields = this.#keepSecrets ? [] : syntaxes.map((syntax) => fieldRule(syntax, replace, asReplayed));
      rules = [...fields, ...this.#anywhere];
      this.#ruleLists.set(key, rules);
    }
    return rules;
  }

  /** On replay the program gets the placeholder and passes that on, so from here on the value is replaced everywhere. */
  #receive(written: string): string {
    const known = applyRules([this.#values.rule], written);
    if (/^(?:\w+ )?REDACTED(?:_\w+_|-\d+-)?$/.test(known)) return known;
    const value = unescaped(written);
    if (
      value.length >= SHORTEST_ISSUED &&
      isDistinctive(value) &&
      !value.includes(" ") &&
      this.#values.add(value, REDACTED)
    ) {
      this.#issued.push(value);
      for (const old of this.#issued.splice(0, this.#issued.length - MOST_ISSUED)) this.#values.delete(old);
    }
    return REDACTED;
  }
}

function unescaped(written: string): string {
  const text = decodeUtf8(encodeLatin1(written));
  try {
    return text.includes("\\") ? String(JSON.parse(`"${text}"`)) : decodeURIComponent(text);
  } catch {
    return text;
  }
}
