import type { IHasher } from "hash-wasm";
import { counted } from "../../../model/wording.ts";
import { CopyRows } from "../../../wire/postgres/copy-rows.ts";
import { CLIENT, HEAD_BYTES, type Message, OF_A_COPY } from "../../../wire/postgres/messages.ts";
import { copyRowText } from "../describe/copy-text.ts";
import { copyRowRedactor } from "../redact/requests.ts";
import { redactAll } from "../redact/values.ts";
import { type Request, statementsIn } from "../request.ts";
import type { Copy } from "../sql/statements.ts";
import type { RequestReader } from "./request-reader.ts";

/** A report can show a change only this far into the data. */
const KEPT_CHARACTERS = 1024 * 1024;

export interface Copied {
  /** Equal for equal data: its beginning, and for long data a digest of all of it. */
  readonly text: string;
  readonly rows: number;
  /** False where the server refused a row, and the program stopped sending. */
  readonly isWhole: boolean;
}

/** Reads the data that a program sends in a COPY, however it is cut up, and in little memory however long it is. */
export class CopyData {
  /** What the data was after each of these numbers of rows. */
  readonly partial = new Map<number, string | undefined>();
  readonly #reader: RequestReader;
  readonly #hasher: IHasher;
  readonly #copies: Copy[];
  #current: { readonly rows: CopyRows; readonly redact: ReturnType<typeof copyRowRedactor> } | undefined;
  #kept = "";
  #count = 0;
  #isLong = false;

  /** Until it has ended, nothing else may use the hasher. */
  constructor(request: Request, reader: RequestReader, hasher: IHasher) {
    this.#copies = statementsIn(request).flatMap(({ copy }) => (copy?.isFromProgram ? [copy] : []));
    this.#reader = reader;
    this.#hasher = hasher.init();
  }

  get copied(): Copied {
    return { text: this.#text(), rows: this.#count, isWhole: this.#copies.length === 0 };
  }

  /** Returns whether this message ended the data of one COPY. */
  add({ type, bytes }: Message): boolean {
    if (!OF_A_COPY.has(type)) return false;
    const [copy] = this.#copies;
    this.#current ??= { rows: new CopyRows(copy?.csv), redact: copyRowRedactor(copy) };
    const { rows, redact } = this.#current;
    const whole = type === CLIENT.copyData ? rows.push(bytes.subarray(HEAD_BYTES)) : rows.end();
    const isBinary = rows.isBinary ?? false;
    for (const row of redactAll(whole, (own) => (one) => redact(one, isBinary, own), this.#reader.redact))
      this.#addRow(this.#reader.blanker.text(copyRowText(row, isBinary)));
    if (type === CLIENT.copyData) return false;
    if (type === CLIENT.copyFail) this.#addRow("(the program broke off)\n");
    this.#current = undefined;
    this.#copies.shift();
    return true;
  }

  #addRow(text: string): void {
    this.#hasher.update(text);
    this.#isLong ||= this.#kept.length + text.length > KEPT_CHARACTERS;
    if (!this.#isLong) this.#kept += text;
    if (this.partial.has(++this.#count)) this.partial.set(this.#count, this.#text());
  }

  #text(): string {
    if (!this.#isLong) return this.#kept;
    const state = this.#hasher.save();
    const digest = this.#hasher.digest();
    this.#hasher.load(state);
    return `${this.#kept}(${counted(this.#count, "row")} in all, sha256:${digest})`;
  }
}

export function copiedIn(
  request: Request,
  messages: Iterable<Message>,
  reader: RequestReader,
  hasher: IHasher,
): Copied | undefined {
  if (!statementsIn(request).some(({ copy }) => copy?.isFromProgram)) return undefined;
  const data = new CopyData(request, reader, hasher);
  for (const message of messages) data.add(message);
  return data.copied;
}
