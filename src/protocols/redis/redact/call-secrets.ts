import { decodeLatin1, encodeLatin1 } from "../../../model/bytes.ts";
import { HEX_MARK, holdsPlaceholder, REDACTED } from "../../../model/placeholders.ts";
import type { Redactor } from "../../../redact/redactor.ts";
import { isError } from "../../../wire/redis/values.ts";
import { givesPairs } from "../command-table.ts";
import { CommandSecrets, SECRET_SETTING } from "./command-secrets.ts";
import { redactField } from "./fields.ts";
import type { Places } from "./side-filter.ts";

/** Their replies are the values of the keys or fields that they name. `SET` gives the old value if it has the option `GET`. */
const GIVES_NAMED_VALUES = /^(?:GET(?:DEL|EX|SET)?|MGET|SET|HM?GET|HGET(?:DEL|EX))$/i;
const MOST_NAMES = 1024;
const MOST_QUEUED = 100_000;
const LONGEST_NAME = 256;
const SHORTEST_SEARCHED = 12;
/** A password's SHA-256, from which a weak password can be found. */
const PASSWORD_HASH = /\b[\da-f]{64}\b/g;
/** A server that doesn't know a command repeats its first arguments, cut to a length. */
const ECHOED_ARGUMENTS = /(with args beginning with:).*/s;
const QUOTED_WORD = /"[^"\\]*(?:\\.[^"\\]*)*"/g;

/** Knows the places in one call that hold a credential whatever it looks like. Strings are byte text. */
export class CallSecrets {
  readonly #redactor: Redactor;
  readonly #passwords: string[] = [];
  /** Those of the call's own command, and of the transaction that it runs. */
  readonly #names = new Set<string>();
  #command: CommandSecrets | undefined;
  /** The words of the command that is being read, or whose reply is. */
  #words: string[] = [];
  /** For an `EXEC`, the words of each queued command whose reply is named by them. */
  #queued: (string[] | undefined)[] | undefined;
  /** Where the reply to an `EXEC` stands: how many of its items have begun, and how many values the last still has. */
  #inExec: { begun: number; remaining: number } | undefined;
  #indexInReply = 0;
  #previous = "";
  #givesPairs: boolean | undefined;

  constructor(redactor: Redactor) {
    this.#redactor = redactor;
  }

  readonly request: Places = {
    aggregate: (count) => {
      const previous = this.#command?.name ?? "";
      if (previous === "MULTI") this.#queued = [];
      else if (this.#queued && this.#queued.length < MOST_QUEUED)
        this.#queued.push(GIVES_NAMED_VALUES.test(previous) ? this.#words : undefined);
      this.#command = new CommandSecrets(this.#redactor, count);
      this.#words = [];
    },
    string: (word) => {
      const command = this.#command;
      if (!command) return word;
      if (this.#words.length < MOST_NAMES) this.#words.push(word.slice(-LONGEST_NAME));
      const safe = command.next(word);
      this.#passwords.push(...command.passwords.splice(0));
      if (this.#words.length <= 2) this.#names.add(command.name);
      // Its fourth word can only be `WITHVALUES`.
      if (command.name === "HRANDFIELD" && this.#words.length === 4) this.#givesPairs = true;
      return safe;
    },
    other(): void {},
  };

  readonly response: Places = {
    aggregate: (count) => {
      this.#followExec(count);
      if (this.#queued) this.#inExec ??= { begun: 0, remaining: 0 };
      this.#indexInReply = 0;
    },
    string: (text, type) => {
      this.#followExec(0);
      const safe = isError({ type }) ? this.#inError(text) : this.#inReply(text, type);
      this.#indexInReply++;
      this.#previous = text;
      return safe;
    },
    other: () => {
      this.#followExec(0);
      this.#indexInReply++;
    },
  };

  /** Each item of an `EXEC`'s reply answers one queued command. `count` is how many values the next value holds. */
  #followExec(count: number): void {
    const place = this.#inExec;
    if (!place) return;
    if (place.remaining > 0) place.remaining--;
    else [this.#words, this.#indexInReply] = [this.#queued?.[place.begun++] ?? [], 0];
    place.remaining += Math.max(count, 0);
  }

  #inError(text: string): string {
    if (this.#passwords.length === 0) return text;
    // Only where it is quoted, or a short password would be found in the error's own words, and so be given away.
    const quotes = ["'", "`"].flatMap((quote) => ["", ">", "<", "#", "!"].map((rule) => quote + rule));
    let safe = text.replace(ECHOED_ARGUMENTS, `$1 ${REDACTED}`);
    for (const password of this.#passwords) {
      const spelled = password.replace(/[\r\n]/g, " ");
      for (const start of quotes) safe = safe.replaceAll(start + spelled, start + REDACTED);
    }
    return safe;
  }

  #inReply(text: string, type: string): string {
    const [redactor, names] = [this.#redactor, this.#names];
    if (names.has("ACL GENPASS") && /^[\da-f]+$/.test(text)) return this.#hexadecimal(text);
    if (names.has("ACL LIST") || names.has("ACL GETUSER"))
      return text.replace(PASSWORD_HASH, (hash) => this.#hexadecimal(hash));
    if (type === "+" && names.has("MONITOR")) return this.#inMonitored(text);
    // A simple string, such as `OK` or `QUEUED`, is never a stored value.
    const name = type === "+" ? undefined : this.#nameOfValue();
    if (name === undefined || text === "") return text;
    if (names.has("CONFIG GET") && SECRET_SETTING.test(name)) return redactor.credential(text);
    return redactField(name, text, (json) => redactor.body(json, [], "received"));
  }

  /** Each line that `MONITOR` gives quotes the words of a command, which may be another client's. */
  #inMonitored(line: string): string {
    const command = new CommandSecrets(this.#redactor, line.match(QUOTED_WORD)?.length ?? 0);
    return line.replace(QUOTED_WORD, (quoted) => {
      // The fields of a word that is JSON can be told only by their own quotes. One that the JSON itself escapes stays escaped.
      const word = quoted.slice(1, -1).replace(/\\\\\\["\\]|\\./g, (found) => (found === '\\"' ? '"' : found));
      const safe = decodeLatin1(this.#redactor.body(encodeLatin1(command.next(word)), [], "received"));
      return `"${safe.replace(/\\.|"/g, (found) => (found === '"' ? '\\"' : found))}"`;
    });
  }

  #nameOfValue(): string | undefined {
    const index = this.#indexInReply;
    const first = firstNamed(this.#words);
    if (first !== undefined) return this.#words[first + index];
    this.#givesPairs ??= [...this.#names].some(givesPairs);
    return this.#givesPairs && index % 2 === 1 ? this.#previous : undefined;
  }

  /** The program may pass it on as a hash, so its placeholder has the same form. */
  #hexadecimal(secret: string): string {
    if (holdsPlaceholder(secret)) return secret;
    const placeholder = HEX_MARK.padEnd(secret.length, "0");
    // Where the program prints it, the file must have what a replay will print.
    if (secret.length >= SHORTEST_SEARCHED) this.#redactor.secrets.remember(secret, placeholder);
    return this.#redactor.credential(secret) === secret ? secret : placeholder;
  }
}

/** Where the names of the reply's values begin among a command's words. */
function firstNamed(words: readonly string[]): number | undefined {
  const [name = ""] = words;
  if (!GIVES_NAMED_VALUES.test(name)) return undefined;
  if (/^HGET(?:DEL|EX)$/i.test(name)) return words.findIndex((word, at) => at >= 2 && /^FIELDS$/i.test(word)) + 2;
  return /^H/i.test(name) ? 2 : 1;
}
