import type { AnswerEvents } from "../../../match/mix/answer-events.ts";
import { type AnswerMixer, LONGEST_VALUE } from "../../../match/mix/answer-fields.ts";
import { type ByteCall, bodyPieces, sizeOf } from "../../../model/run.ts";
import type { AnswerField } from "../../../model/shrink-result.ts";
import { shortened } from "../../../model/wording.ts";
import type { Value } from "../../../wire/postgres/fields.ts";
import { bytesOfAll, type Message, SERVER } from "../../../wire/postgres/messages.ts";
import {
  type Column,
  completionMessage,
  readColumns,
  readRow,
  rowMessage,
  UNKNOWN_BINARY,
} from "../../../wire/postgres/rows.ts";
import { valueText } from "../../../wire/postgres/values.ts";
import { answerMessages, outcomeOf, trailersFor } from "../outcome.ts";

/** A longer answer is compared by its digest, and swapped only as a whole. */
export const LONGEST_COMPARED = 8 * 1024 * 1024;

/** A join may give two columns one name. */
export function uniqueNames(names: readonly string[]): string[] {
  return names.map((name, at) => (names.indexOf(name) === at ? name : `${name} (${at + 1})`));
}

interface Table {
  /** The messages before the rows. */
  readonly descriptions: readonly Message[];
  readonly columns: readonly Column[];
  readonly rows: readonly Value[][];
  readonly tag: string;
}

function tableOf(call: ByteCall): Table | undefined {
  const { tag } = outcomeOf(call);
  if (!tag || call.failure || sizeOf(bodyPieces(call, "response")) > LONGEST_COMPARED) return undefined;
  const messages = [...answerMessages(call)];
  const ofType = (...types: string[]): Message[] => messages.filter(({ type }) => types.includes(type));
  const [description] = ofType(SERVER.rowDescription);
  if (!description || ofType(SERVER.commandComplete).length !== 1) return undefined;
  const descriptions = ofType(SERVER.parameterDescription, SERVER.rowDescription);
  return { descriptions, columns: readColumns(description), rows: ofType(SERVER.dataRow).map(readRow), tag };
}

/** Lets `shrink` swap single cells between two results with the same columns. Rows go by their place. */
export class RowMixer implements AnswerMixer {
  readonly fields: AnswerField[] = [];
  readonly #call: ByteCall;
  readonly #good: Table;
  readonly #bad: Table;

  private constructor(call: ByteCall, good: Table, bad: Table) {
    this.#call = call;
    this.#good = good;
    this.#bad = bad;
    // A walk that takes nothing from the bad rows lists the cells that differ.
    this.#rows((field) => {
      this.fields.push(field);
      return false;
    });
  }

  static between(goodCall: ByteCall, badCall: ByteCall): RowMixer | undefined {
    const [good, bad] = [tableOf(goodCall), tableOf(badCall)];
    return good && bad && JSON.stringify(good.columns) === JSON.stringify(bad.columns)
      ? new RowMixer(badCall, good, bad)
      : undefined;
  }

  async mix(taken: readonly AnswerField[]): Promise<AnswerEvents> {
    const paths = new Set(taken.map(({ path }) => path));
    const rows = this.#rows(({ path }) => paths.has(path));
    const tag = this.#good.tag.replace(/\d+$/, `${rows.length}`);
    const bytes = bytesOfAll([...this.#good.descriptions, ...rows.map(rowMessage), completionMessage(tag)]);
    const { time, call } = this.#call.request;
    return [
      { kind: "data", time, call, side: "response", bytes: { size: bytes.length, read: () => bytes } },
      { kind: "end", time, call, side: "response", trailers: trailersFor({ tag }) },
    ];
  }

  /** The good rows, with the bad ones' cells wherever `takesBad` says so. Rows that only one side has count whole. */
  #rows(takesBad: (field: AnswerField) => boolean): Value[][] {
    const [{ columns, rows: good }, { rows: bad }] = [this.#good, this.#bad];
    const names = uniqueNames(columns.map(({ name }) => name));
    const cellText = (value: Value | undefined, at: number): string =>
      JSON.stringify(value ? valueText(value, columns[at] ?? UNKNOWN_BINARY) : null);
    const rowText = (row: readonly Value[]): string => `(${row.map(cellText).join(", ")})`;
    const isBad = (path: string, one: string | undefined, other: string | undefined): boolean => {
      const shown = (text: string | undefined): string | null =>
        text === undefined ? null : shortened(text, LONGEST_VALUE);
      return one !== other && takesBad({ kind: "json", path, good: shown(one), bad: shown(other) });
    };
    const rows = bad.flatMap((row, index) => {
      const other = good[index];
      if (!other) return isBad(`rows[${index}]`, undefined, rowText(row)) ? [row] : [];
      const pathOf = (at: number): string => `rows[${index}].${names[at]}`;
      return [
        row.map((value, at) =>
          isBad(pathOf(at), cellText(other[at], at), cellText(value, at)) ? value : (other[at] ?? null),
        ),
      ];
    });
    const rest = good.slice(bad.length);
    return rest.length === 0 || isBad(`rows[${bad.length}:]`, rest.map(rowText).join(", "), undefined)
      ? rows
      : [...rows, ...rest];
  }
}
