import type { Side, StdioStream } from "../model/events.ts";
import type { FileEdit, FileStatus } from "../model/file-edit.ts";
import type { Header } from "../model/http.ts";
import type { CallChanges, CallDiff, RunDiff } from "../model/run-diff.ts";
import type { Step, Transcript } from "../model/transcript.ts";

/** New text, or a stretch of the base's text. */
export type Piece = string | readonly [start: number, length: number];

export interface PageBody {
  /** In bytes, as recorded. */
  readonly size: number;
  readonly pieces: readonly Piece[];
  /** The call whose request body the pieces refer to. */
  readonly base?: number;
  /** What the page leaves out. */
  readonly note?: string;
}

/** A system prompt, or a block of a message, that is empty in its place. Its `base` counts among the long texts, from 1. */
export interface LongText {
  readonly place: readonly ["systems", number] | readonly ["messages", message: number, block: number];
  readonly body: PageBody;
}

export interface PageSide {
  readonly line: string;
  readonly headers: readonly Header[];
  readonly trailers: readonly Header[];
  readonly body: PageBody;
}

export interface SocketMessage {
  /** Milliseconds since the request. */
  readonly at: number;
  readonly side: Side;
  readonly type: string;
  readonly body: PageBody;
}

export interface PageCall extends Step {
  readonly method: string;
  readonly url: string;
  readonly status: number | string | undefined;
  /** Whether that status stands for an error. */
  readonly isError: boolean | undefined;
  /** It only keeps a connection going, and is listed only where a search finds it. */
  readonly isRoutine: true | undefined;
  /** Milliseconds: since the run started, until the response's head, and until the end. */
  readonly at: number;
  readonly wait: number;
  readonly duration: number;
  readonly trouble: string | undefined;
  /** What the conversation shows of a call that is neither a model's nor a tool's, such as a command's output. */
  readonly excerpts: readonly (readonly [label: string, text: string])[] | undefined;
  /** In a fork, where the answer came from. */
  readonly origin: string | undefined;
  readonly request: PageSide;
  readonly response: PageSide | undefined;
  readonly chunks: readonly (readonly [at: number, size: number])[];
  /** The response's text is its chunks end to end, so that each one's share can be shown. */
  readonly chunksAreText: boolean;
  readonly messages: readonly SocketMessage[];
}

export interface PageFiles {
  readonly summary: string;
  readonly edits: readonly (FileEdit & { readonly status: FileStatus })[];
}

/** Why a run failed. */
export interface PageFailure {
  /** The exception's first line, or else how the run ended. */
  readonly heading: string;
  readonly isException: boolean;
  /** Where it was thrown, or else the last line on stderr. */
  readonly detail: string | undefined;
  /** The last calls that began before it, in order. */
  readonly lastCalls: readonly number[];
  readonly hasOutput: boolean;
}

/** What the caller says about a run, in its own words. */
export interface RunLabels {
  readonly name: string;
  readonly command: string;
  readonly notes: readonly string[];
}

export interface PageRun extends RunLabels, Omit<Transcript, "steps"> {
  readonly id: string | undefined;
  readonly startedAt: string | null;
  readonly ending: string;
  readonly succeeded: boolean;
  readonly failure: PageFailure | undefined;
  readonly duration: number;
  readonly calls: readonly PageCall[];
  readonly longTexts: readonly LongText[];
  readonly output: Readonly<Record<StdioStream, PageBody>>;
  /** Undefined for a run that kept no workspace. */
  readonly files: PageFiles | undefined;
}

export interface PageStep extends Omit<CallDiff, "substance"> {
  /** Only those parts that aren't the same as the step's own. */
  readonly substance?: Partial<CallChanges>;
}

export interface PageDiff extends Omit<RunDiff, "calls"> {
  readonly calls: readonly PageStep[];
}

/** All that the page's script is given. */
export interface PageData {
  readonly runs: readonly [PageRun] | readonly [PageRun, PageRun];
  readonly diff?: PageDiff;
}
