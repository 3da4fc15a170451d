import { decodeBase64, encodeUtf8, textOf } from "../model/bytes.ts";
import { holdsPlaceholder, wordPlaceholder } from "../model/placeholders.ts";
import type { PrivateKeys, SecretVariable } from "../model/secret-variable.ts";
import { KnownValues } from "./known-values.ts";
import { checkDigitsFor, placeholderFor } from "./placeholder-for.ts";
import { type Rule, withoutOverlaps } from "./rule.ts";
import { SecretFocus } from "./secret-focus.ts";
import { type SecretPart, secretParts } from "./secret-parts.ts";
import { isDistinctive, isWords } from "./value-kinds.ts";

export interface KnownSecretsSettings {
  /** Variables are still noted, so that a replay can set them, but nothing is searched for. */
  readonly keepSecrets?: boolean;
  /** The variables of the run that this one is made from. Their placeholders stand for today's values too. */
  readonly recorded?: readonly SecretVariable[];
  /** True for a variable that is to be left alone. */
  ignores?(name: string, value: string): boolean;
  readonly privateKeys?: Pick<PrivateKeys, "kindOf">;
}

type Origin = Pick<SecretVariable, "setBy" | "file">;

const MOST_MET = 64;
const LONGEST_VARIABLE = 128 * 1024;

/** The secrets of one run whose values are known: those of its variables, and those that it has been seen to use. */
export class KnownSecrets {
  readonly #settings: KnownSecretsSettings;
  readonly #values = new KnownValues();
  /** Finds them in byte text. */
  readonly rule: Rule = (text, from, more) => {
    this.focus?.rescueFrom(this.#values);
    const [shared, own] = [this.#values.rule(text, from, more), this.focus?.own?.rule(text, from, more)];
    if (!own) return shared;
    return {
      spans: withoutOverlaps([...shared.spans, ...own.spans]),
      undecided: Math.min(shared.undecided, own.undecided),
    };
  };
  /** Set while an event of a request or job is redacted. */
  focus: SecretFocus | undefined;
  /** Called before anything new is redacted, so that whoever hears of variables can pass them on. */
  catchUp: () => void = () => {};
  readonly #variables = new Map<string, SecretVariable>();
  /** By secret, even one that is too plain to search for. */
  readonly #placeholders = new Map<string, string>();
  readonly #named = new Set<string>();
  /** By name and value: what marks the variable as part of the run. */
  readonly #seen = new Map<string, { readonly variable?: SecretVariable; use(): void }>();
  readonly #inUse = new Set<string>();
  readonly #new: SecretVariable[] = [];
  /** Credentials that were met in the run's traffic, oldest first. */
  readonly #met = new Set<string>();

  constructor(settings: KnownSecretsSettings = {}) {
    this.#settings = settings;
    for (const variable of settings.recorded ?? []) {
      this.#variables.set(variable.name, variable);
      for (const placeholder of variable.placeholders) this.#named.add(placeholder);
    }
  }

  /** How many secrets it has ever been told to search for. */
  get learned(): number {
    return this.#values.added;
  }

  /**
   * Changes whenever a text could come to be redacted otherwise. Undefined for a request or job, which has secrets of its own and must
   * hear of each one that turns up in it.
   */
  get revision(): number | undefined {
    return this.focus ? undefined : this.learned + this.#placeholders.size;
  }

  /** The placeholder of each variable's secret. */
  get byValue(): ReadonlyMap<string, string> {
    return this.#placeholders;
  }

  /** For a run that is a single request or job. */
  focusOnWholeRun(): void {
    this.focus = new SecretFocus();
  }

  /** With `mayBeUnused`, it counts as the run's only once its secret turns up. */
  addVariable(name: string, written: string, origin: Origin = {}, mayBeUnused = false): SecretVariable | undefined {
    const value = written.trim();
    if (value.length > LONGEST_VARIABLE || this.#settings.ignores?.(name, value)) return undefined;
    const seen = this.#seen.get(`${name}=${value}`) ?? this.#read(name, value, origin);
    this.#seen.set(`${name}=${value}`, seen);
    if (!mayBeUnused) seen.use();
    return seen.variable;
  }

  /** Those that have become part of the run since the last call. */
  takeNewVariables(): SecretVariable[] {
    return this.#new.splice(0);
  }

  isVariablePlaceholder(text: string): boolean {
    return this.#named.has(text);
  }

  /** From here on it is replaced everywhere, until many more have been met. */
  remember(secret: string, placeholder: string): void {
    const { focus } = this;
    if (this.#settings.keepSecrets || this.#values.has(secret) || focus?.own?.has(secret)) return;
    const [source, knownBefore] = [focus?.source, this.learned];
    focus?.addLate(secret, { placeholder });
    if (source === "served" && focus?.addOwn(secret, placeholder)) return;
    focus?.meet(secret, placeholder, undefined);
    this.#values.add(secret, placeholder, () => {
      this.focus?.meet(secret, placeholder, typeof source === "object" ? source : undefined);
      if (this.focus && this.focus.knownAtStart <= knownBefore) this.focus.addLate(secret, { placeholder });
      // A token that a server has cached stays known for as long as its requests use it.
      if (this.focus && this.#met.delete(secret)) this.#met.add(secret);
    });
    const [oldest = ""] = this.#met.add(secret);
    if (this.#met.size > MOST_MET && this.#met.delete(oldest)) this.#values.delete(oldest);
  }

  #read(name: string, value: string, origin: Origin): { variable?: SecretVariable; use(): void } {
    const earlier = this.#variables.get(name);
    const { text, parts, base64 } = partsFor(name, value, earlier);
    if (parts.length === 0) return { use: () => {} };
    const placeholders = parts.map((part, index) => this.#placeholderFor(name, part, index, earlier));
    const keyKinds = parts.flatMap(({ pem }, index) => {
      const kind = pem && this.#settings.privateKeys?.kindOf(pem);
      return kind ? [[placeholders[index], kind]] : [];
    });
    const variable: SecretVariable =
      value === earlier?.value
        ? { ...earlier, ...origin }
        : {
            name,
            value: parts.reduceRight(
              (rest, { start, end }, index) => rest.slice(0, start) + placeholders[index] + rest.slice(end),
              text,
            ),
            placeholders,
            ...(parts.some(({ certainty }) => certainty === "guess") &&
              !(earlier && !earlier.guessed) && { guessed: true }),
            ...(parts.some(({ secret }) => !isDistinctive(secret) && !holdsPlaceholder(secret)) && {
              unsearched: true,
            }),
            ...(base64 && { base64 }),
            ...(keyKinds.length > 0 && { keyKinds: Object.fromEntries(keyKinds) }),
            ...origin,
          };
    if (!earlier) this.#variables.set(name, variable);
    const use = (): void => {
      if (!this.#inUse.has(name)) this.#new.push(variable);
      this.#inUse.add(name);
    };
    for (const [index, part] of parts.entries()) this.#search(part, placeholders[index] ?? "", use);
    return { variable, use };
  }

  #placeholderFor(name: string, { secret, certainty }: SecretPart, index: number, earlier?: SecretVariable): string {
    // In a fork that has no key, the value is the parent's placeholder.
    if (holdsPlaceholder(secret)) return secret;
    // A credential is the same credential whatever its value, and two variables may share one.
    const same = (earlier?.guessed ? undefined : earlier?.placeholders[index]) ?? this.#placeholders.get(secret);
    if (same && (earlier || isDistinctive(secret))) return same;
    const checkDigits = certainty === "guess" && isDistinctive(secret) ? checkDigitsFor(secret) : undefined;
    return placeholderFor(secret, { name: index === 0 ? name : `${name}_${index + 1}`, checkDigits });
  }

  #search({ secret, certainty }: SecretPart, placeholder: string, onFound: () => void): void {
    this.#named.add(placeholder);
    if (this.#settings.keepSecrets || holdsPlaceholder(secret) || placeholder.includes(secret)) return;
    const isSearched = isDistinctive(secret);
    if ((isSearched || certainty === "sure") && !this.#placeholders.has(secret))
      this.#placeholders.set(secret, placeholder);
    const mayBeMeantAsWord = certainty === "sure" && isWords(secret) && /^REDACTED_\w+_$/.test(placeholder);
    if (isSearched)
      this.#values.add(
        secret,
        mayBeMeantAsWord ? wordPlaceholder(placeholder, encodeUtf8(secret)) : placeholder,
        onFound,
      );
  }
}

function partsFor(
  name: string,
  value: string,
  earlier?: SecretVariable,
): { text: string; parts: SecretPart[]; base64?: true } {
  // What was one secret is one now, whatever it looks like. So a recording can be replayed with a made-up key.
  if (earlier && !earlier.guessed && earlier.value === earlier.placeholders[0] && value !== "") {
    return { text: value, parts: [{ start: 0, end: value.length, secret: value, certainty: "sure" }] };
  }
  // JSON and PEM are often put into base64, to spare them the shell's quoting.
  const decoded =
    /^(?:ey|ew|LS0tLS1)[A-Za-z\d+/]{30,}={0,2}$/.test(value) && value.length % 4 === 0
      ? textOf(decodeBase64(value))
      : undefined;
  const inside = decoded && /^(?:\{|-----BEGIN)/.test(decoded) ? secretParts(name, decoded) : [];
  return decoded && inside.length > 0
    ? { text: decoded, parts: inside, base64: true }
    : { text: value, parts: secretParts(name, value) };
}
