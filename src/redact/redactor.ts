import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import type { StartEvent } from "../model/events.ts";
import { type Header, headerValue, type RequestHead } from "../model/http.ts";
import { holdsPlaceholder, REDACTED } from "../model/placeholders.ts";
import { remembered } from "../model/remembered.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { commandCredentials, withAssignments } from "./command-credentials.ts";
import { CueFinder } from "./cues.ts";
import { type FieldSyntax, fieldSyntaxes } from "./field-syntaxes.ts";
import { headerCredentials, redactHeaders } from "./headers.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import { patternRule } from "./patterns.ts";
import { REDIS_PLACES, withPasswords } from "./placed-passwords.ts";
import { checkedPlaceholderFor } from "./placeholder-for.ts";
import { framingOf, redactFramed } from "./protobuf.ts";
import { RecentResults } from "./recent-results.ts";
import { Replacements } from "./replacements.ts";
import { applyRules, byteText, type Rule } from "./rule.ts";
import { isCredentialParameter, ServedCredentials } from "./served-credentials.ts";
import { type Syntax, syntaxRule } from "./syntax-rule.ts";
import { textSyntaxes } from "./text-syntaxes.ts";

export interface RedactorSettings {
  readonly secrets: KnownSecrets;
  readonly patterns: readonly RegExp[];
  readonly codecs: Codecs;
  /** Replace only the patterns. */
  readonly keepSecrets?: boolean;
  /** For a run whose file was redacted as format version 1 was: see docs/security.md. */
  readonly firstRules?: boolean;
}

/** Whether the program gave the bytes or got them. */
export type Direction = "sent" | "received";

const BARE_VARIABLE_PLACEHOLDER = /^REDACTED_\w+_$/;
const JWT_WITHOUT_SIGNATURE = /^eyJ[\w-]+\.[\w-]+\.REDACTED\w*$/;
const FRAMING_HEADER = /^(?:content-length|(?:content|transfer|grpc)-encoding|host|connection|upgrade|grpc-status)$/i;
const URL_HEADER = /^(?:(?:content-)?location|referer|link|:path)$/i;

/** Knows what is secret in one run, and what stands for it. Redacting twice changes nothing more. */
export class Redactor implements Sanitizer {
  /** How many secrets have been replaced. */
  replaced = 0;
  readonly codecs: Codecs;
  /** There is nothing to replace. */
  readonly idle: boolean;
  readonly secrets: KnownSecrets;
  readonly #keepSecrets: boolean;
  readonly #replacements: Replacements;
  readonly #fields: Readonly<Record<FieldSyntax, Syntax>>;
  readonly #cues: CueFinder;
  readonly #inText: readonly Rule[];
  readonly #known: readonly Rule[];
  readonly #patterns: readonly Rule[];
  /** The rules that need no syntax. */
  readonly #anywhere: readonly Rule[];
  readonly #recentFor = remembered(
    (_: readonly Rule[]) => new RecentResults<{ redacted: string; count: number }>(this.secrets),
  );
  readonly #ruleLists = new Map<string, readonly Rule[]>();

  constructor({ secrets, patterns, codecs, keepSecrets = false, firstRules = false }: RedactorSettings) {
    this.codecs = codecs;
    this.secrets = secrets;
    this.idle = keepSecrets && patterns.length === 0;
    this.#keepSecrets = keepSecrets;
    this.#replacements = new Replacements(secrets, firstRules);
    this.#fields = fieldSyntaxes(firstRules);
    const inText = keepSecrets ? [] : textSyntaxes();
    this.#cues = new CueFinder([...Object.values(this.#fields), ...inText].map(({ cues }) => cues));
    this.#inText = inText.map((syntax) => syntaxRule(syntax, this.#replacements.inText, this.#cues));
    this.#patterns = patterns.length > 0 ? [patternRule(patterns)] : [];
    this.#known = [secrets.rule];
    this.#anywhere = [secrets.rule, ...this.#inText, ...this.#patterns];
  }

  /** Whether the user gave patterns, which may match what no credential looks like, such as a number. */
  get hasPatterns(): boolean {
    return this.#patterns.length > 0;
  }

  revision(): number | undefined {
    this.secrets.catchUp();
    return this.hasPatterns ? undefined : this.secrets.revision;
  }

  /** The command goes first, since it may bring a secret to light. */
  start<Start extends Omit<StartEvent, "startedAt">>(start: Start): Start {
    const { command, directory, labels, scope } = start;
    return {
      ...start,
      command: this.command(command),
      directory: this.text(directory),
      ...(labels && {
        labels: Object.fromEntries(Object.entries(labels).map(([name, value]) => [this.text(name), this.text(value)])),
      }),
      ...(scope && { scope: { ...scope, name: this.text(scope.name) } }),
    };
  }

  /** A command line without its credentials, which are from here on replaced everywhere. */
  command(words: readonly string[]): string[] {
    const assigned = withAssignments(words, (name, value) => this.assigned(name, value, { setBy: "command" }));
    for (const found of commandCredentials(assigned, this.#fields.query)) this.#replacements.noteGiven(...found);
    const searched = assigned.map((word) => this.text(word, "received"));
    return withPasswords(searched, REDIS_PLACES, (password) =>
      this.#keepSecrets || holdsPlaceholder(password) ? password : this.credential(decodeLatin1(encodeUtf8(password))),
    );
  }

  /** What stands for the value in `NAME=value`. A secret that is too plain to search for can still be taken out here. */
  assigned(name: string, value: string, origin: Pick<SecretVariable, "setBy">): string {
    const variable = this.secrets.addVariable(name, value, origin);
    const isLeft = !variable || this.#keepSecrets || variable.base64 || (variable.guessed && variable.unsearched);
    return isLeft ? value : variable.value;
  }

  head<Head extends RequestHead>(request: Head): Head {
    this.secrets.catchUp();
    // A key from a file is first seen here.
    for (const credential of headerCredentials(request.headers)) this.#replacements.noteSent(credential);
    // The host stays: replay finds a connection's calls by it.
    const [, origin = "", target = request.url] = /^([^/]*\/\/[^/?#]*)(.*)$/s.exec(request.url) ?? [];
    const bare = origin.replace(/(\/\/[^:]*:).*@/, `$1${REDACTED}@`);
    // Some published formats are whole URLs.
    const url = this.#apply(this.#inText, bare + this.url(target, "sent"));
    return { ...request, url, headers: this.headers(request.headers, "sent") };
  }

  /** For a request that the program serves. A replay sends it again, so each credential keeps its shape. */
  servedHead<Head extends RequestHead>(request: Head): Head {
    this.secrets.catchUp();
    const served = this.#keepSecrets ? undefined : new ServedCredentials(this.secrets, this.#replacements);
    const headers = served?.inHeaders(request.headers) ?? request.headers;
    const url = this.url(request.url, "received");
    return { ...request, url: served?.inQuery(url) ?? url, headers: this.#searched(headers, "received") };
  }

  /** A framework has taken these from the path of the request that is being served, and has named them. */
  noteRoute(parameters: Readonly<Record<string, string>>): void {
    for (const [name, value] of this.#keepSecrets ? [] : Object.entries(parameters)) {
      if (isCredentialParameter(name, value) && !holdsPlaceholder(this.text(value, "received")))
        this.secrets.focus?.addLate(value, { placeholder: checkedPlaceholderFor(value) });
    }
  }

  headers(headers: readonly Header[], direction: Direction): Header[] {
    const searched = this.#searched(headers, direction);
    // A variable's placeholder says which credential this was, and a program may read the claims of a JWT that it gets.
    const mayStay = (value: string): boolean =>
      this.secrets.isVariablePlaceholder(value) ||
      BARE_VARIABLE_PLACEHOLDER.test(value) ||
      (direction === "received" && JWT_WITHOUT_SIGNATURE.test(value));
    const redacted = this.#keepSecrets
      ? searched
      : redactHeaders(searched, (value) => {
          this.#replacements.noteIssued(value, "credential");
          return mayStay(value) ? value : REDACTED;
        });
    this.replaced += redacted.filter(([, value], index) => value !== searched[index]?.[1]).length;
    return redacted;
  }

  body(bytes: Uint8Array, headers: readonly Header[], direction: Direction = "sent"): Uint8Array {
    this.secrets.catchUp();
    const rules = this.rules(headers, direction, bytes);
    const redact = (part: Uint8Array, counts = true): Uint8Array => {
      const text = this.codecs.latin1(part);
      const redacted = applyRules(rules, text, counts ? this.tally : undefined);
      return redacted === text ? part : encodeLatin1(redacted);
    };
    return framingOf(headers) ? redactFramed(bytes, headers, this.codecs, redact) : redact(bytes);
  }

  /** A password that is distinctive enough is from here on replaced everywhere. */
  credential(value: string): string {
    if (this.#keepSecrets || value === REDACTED) return value;
    this.secrets.catchUp();
    // Searching for it marks the variable that it came from as part of the run.
    if (applyRules([this.secrets.rule], value) === value) this.#replacements.noteSent(decodeUtf8(encodeLatin1(value)));
    this.replaced++;
    return REDACTED;
  }

  /** An argument, a path or a message. */
  text(text: string, direction: Direction = "sent"): string {
    return this.#applyToText(this.rules([], direction), text);
  }

  /** For the log of clock and random values. Only within strings, so that the lines stay JSON whatever a pattern matches. */
  valueLines(lines: Uint8Array): Uint8Array {
    const original = byteText(lines);
    if (applyRules(this.rules([], "sent"), original) === original) return lines;
    const redactString = (literal: string): string => {
      const text = String(JSON.parse(literal));
      const redacted = this.text(text);
      return redacted === text ? literal : JSON.stringify(redacted);
    };
    const isValue = (literal: string, colon: string): string => (colon ? literal + colon : redactString(literal));
    return encodeUtf8(
      decodeUtf8(lines).replace(/("[^"\\\n]*(?:\\.[^"\\\n]*)*")(:?)/g, (_, literal: string, colon: string) =>
        isValue(literal, colon),
      ),
    );
  }

  /** Replaces only the values that are known, so that text which holds none stays as it is. */
  knownValues(text: string): string {
    return this.#applyToText(this.#known, text);
  }

  /** Replaces only the matches of the user's patterns. */
  patterns(text: string): string {
    return this.#applyToText(this.#patterns, text);
  }

  /** For a body with these headers, which starts with these bytes. */
  rules(headers: readonly Header[], direction: Direction, start?: Uint8Array): readonly Rule[] {
    const type = headerValue(headers, "content-type")?.toLowerCase() ?? "";
    const syntaxes: FieldSyntax[] = ["json", "signedUrl", "proxy"];
    // curl calls any body a form, JSON too.
    if (type.includes("x-www-form-urlencoded") && !/[[{]/.test(String.fromCharCode(start?.[0] ?? 0)))
      syntaxes.push("query");
    if (type.startsWith("multipart/")) syntaxes.push("multipart");
    if (/[/+]xml\b/.test(type) || (!type.includes("html") && headers.length > 0 && start?.[0] === 0x3c))
      syntaxes.push("xml");
    return this.#rulesFor(syntaxes, direction);
  }

  /** Code has fields that look like JSON's, and must go on working, so only a JSON file's count. */
  fileRules(isJson: boolean): readonly Rule[] {
    return this.#rulesFor(isJson ? ["json", "signedUrl", "proxy"] : ["signedUrl", "proxy"], "received");
  }

  url(url: string, direction: Direction): string {
    return this.#apply(this.#rulesFor(["query"], direction), url);
  }

  readonly tally = (count: number): void => {
    this.replaced += count;
  };

  #searched(headers: readonly Header[], direction: Direction): Header[] {
    return headers.map((header): Header => {
      const [name, value] = header;
      if (FRAMING_HEADER.test(name)) return header;
      return [name, URL_HEADER.test(name) ? this.url(value, direction) : this.#apply(this.#anywhere, value)];
    });
  }

  #apply(rules: readonly Rule[], text: string): string {
    const { redacted, count } = this.#recentFor(rules).of(text, () => {
      let count = 0;
      const redacted = applyRules(rules, text, (found) => {
        count += found;
      });
      return { redacted, count };
    });
    this.replaced += count;
    return redacted;
  }

  #applyToText(rules: readonly Rule[], text: string): string {
    const bytes = /[^\0-\x7f]/.test(text) ? decodeLatin1(encodeUtf8(text)) : text;
    const redacted = this.#apply(rules, bytes);
    return redacted === bytes ? text : decodeUtf8(encodeLatin1(redacted));
  }

  #rulesFor(syntaxes: readonly FieldSyntax[], direction: Direction): readonly Rule[] {
    const key = direction + syntaxes.join();
    let rules = this.#ruleLists.get(key);
    if (!rules) {
      const fields = this.#keepSecrets
        ? []
        : syntaxes.map((name) => syntaxRule(this.#fields[name], this.#replacements[direction], this.#cues));
      rules = [...fields, ...this.#anywhere];
      this.#ruleLists.set(key, rules);
    }
    return rules;
  }
}
