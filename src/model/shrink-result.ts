import type { Change } from "./change.ts";
import type { RecordedCallName } from "./report.ts";

/** One way in which two answers differ. Values are shortened for showing, and null where there is none. */
export interface AnswerField {
  readonly kind: "status" | "header" | "json" | "body";
  /** A JSON path, or `status`, `header NAME` or `body`. */
  readonly path: string;
  readonly good: string | null;
  readonly bad: string | null;
}

/** An answer of the bad run that the failure needs. */
export interface Cause extends RecordedCallName {
  /** The same step in the good run, or null if it has none. */
  readonly goodSeq: number | null;
  /** Its status, or how it failed. */
  readonly outcome: string;
  /** Empty if the answer wasn't taken apart. */
  readonly fields: readonly AnswerField[];
  /** From the good answer to this one, where fields don't tell. */
  readonly changes: readonly Change[];
}

interface Effort {
  /** How often the program was run. */
  readonly runs: number;
  /** How many answers differ between the two runs. */
  readonly differing: number;
}

export interface Shrunk extends Effort {
  readonly shrunk: true;
  /** False if the search was stopped, so that fewer causes may do. */
  readonly minimal: boolean;
  /** Such as `exit 1`. */
  readonly failure: string;
  readonly causes: readonly Cause[];
  readonly output: string;
  /** Where the file that had the output's name is now. */
  readonly movedAside: string | undefined;
}

export interface NotShrunk extends Effort {
  readonly shrunk: false;
  readonly reason: string;
}
