import { decodeBase64 } from "../../model/bytes.ts";
import { isMap } from "../frame.ts";

/** A member that is missing or of the wrong type. The caller knows what that means for the file. */
export class FieldError extends Error {
  override readonly name = "FieldError";
}

const MAX_ITEMS = 1_000_000;
const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?$/i;

/** A place in parsed JSON. Null counts as absent. A reader without a fallback demands its member. */
export class JsonField {
  readonly value: unknown;
  readonly path: string;

  constructor(value: unknown, path = "") {
    this.value = value ?? undefined;
    this.path = path;
  }

  get exists(): boolean {
    return this.value !== undefined;
  }

  at(name: string): JsonField {
    const members = this.#object();
    const key = Object.hasOwn(members, name)
      ? name
      : Object.keys(members).find((other) => other.toLowerCase() === name.toLowerCase());
    return new JsonField(key === undefined ? undefined : members[key], this.path ? `${this.path}.${name}` : name);
  }

  /** By name, since their order in the file means nothing. */
  members(): [name: string, field: JsonField][] {
    return Object.keys(this.#object())
      .sort()
      .map((name) => [name, this.at(name)]);
  }

  list(): readonly unknown[] {
    const items = this.value ?? [];
    if (!Array.isArray(items)) throw this.wrong("a list");
    return items;
  }

  items(): JsonField[] {
    if (this.list().length > MAX_ITEMS) throw new FieldError(`${this.path} has more than ${MAX_ITEMS} items`);
    return this.list().map((item, index) => new JsonField(item, `${this.path}[${index}]`));
  }

  httpMethod(): string {
    const method = this.text().trim();
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(method)) throw this.wrong("an HTTP method");
    return method;
  }

  text(fallback?: string): string {
    const value = this.value ?? fallback;
    if (typeof value === "object" || value === undefined) throw this.wrong("text");
    return String(value);
  }

  number(fallback?: number): number {
    const value = this.value === "" ? fallback : (this.value ?? fallback);
    const number = typeof value === "string" ? Number(value) : value;
    if (typeof number !== "number" || !(Math.abs(number) <= 1e14)) throw this.wrong("a number");
    return number;
  }

  integer(least: number, most: number, fallback?: number): number {
    const number = this.number(fallback);
    if (!Number.isInteger(number) || number < least || number > most)
      throw this.wrong(`a whole number from ${least} to ${most}`);
    return number;
  }

  base64(): Uint8Array {
    const text = this.text().replaceAll("-", "+").replaceAll("_", "/");
    try {
      return decodeBase64(text);
    } catch {
      throw this.wrong("base64");
    }
  }

  /** Milliseconds since the Unix epoch. A time without a zone is taken as UTC. */
  timestamp(): number {
    const [, day, clock, fraction = "0", hours = "+00", minutes = "00"] = TIMESTAMP.exec(this.text().trim()) ?? [];
    const time = day ? Date.parse(`${day}T${clock}${hours}:${minutes}`) : Number.NaN;
    if (Number.isNaN(time)) throw this.wrong("an ISO 8601 time");
    return time + Number(`0.${fraction}`) * 1000;
  }

  wrong(wanted: string): FieldError {
    return new FieldError(`${this.path || "the top level"} ${this.exists ? `isn't ${wanted}` : "is missing"}`);
  }

  #object(): Readonly<Record<string, unknown>> {
    const members = this.value ?? {};
    if (!isMap(members)) throw this.wrong("an object");
    return members;
  }
}
