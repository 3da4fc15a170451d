import type { Change } from "./change.ts";
import type { Ending } from "./events.ts";
import { shortened } from "./wording.ts";

/** A request as a report names it. */
export interface RequestName {
  readonly method: string;
  readonly url: string;
}

export interface RecordedCallName extends RequestName {
  readonly seq: number;
}

/** Where two outputs first differ. A line is null where that output had ended. */
export interface OutputDifference {
  readonly line: number;
  readonly recorded: string | null;
  readonly actual: string | null;
}

/** A request that no recorded call has. */
export interface Miss {
  readonly request: RequestName;
  /** How many calls had been followed by then. */
  readonly followed: number;
  readonly nearest?: RecordedCallName;
  /** From the nearest call's request to this one. */
  readonly changes?: readonly Change[];
}

interface Caught {
  /** Present if the gate caught the connection: who made it, such as `ruby (pid 4121)`. */
  readonly process?: string;
}

export type DivergenceFacts =
  /** No recorded call has this request. */
  | ({ readonly kind: "unknown-request" } & Miss & Caught)
  /** Under `loose`, a changed request got the answer of the nearest call; or a WebSocket's nth message did. */
  | ({ readonly kind: "loose-match"; readonly number?: number } & Miss)
  /** The request was made more often than it was recorded. */
  | { readonly kind: "used-up"; readonly request: RequestName; readonly followed: number; readonly answers: number }
  /** Under `strict`, a call came before its turn. */
  | { readonly kind: "out-of-order"; readonly call: RecordedCallName; readonly expected: RecordedCallName }
  /** In a call that was under way, the program sent other bytes. */
  | {
      readonly kind: "changed-stream";
      readonly call: RecordedCallName;
      readonly offset: number;
      readonly changes?: readonly Change[];
    }
  /** A command that `runTool` ran for real did something other than when it was recorded. */
  | { readonly kind: "changed-answer"; readonly call: RecordedCallName; readonly changes: readonly Change[] }
  /** The program's nth WebSocket message differs. An excerpt is null where there was no such message. */
  | {
      readonly kind: "changed-message";
      readonly call: RecordedCallName;
      readonly number: number;
      /** Present if it is no WebSocket message: what it is, such as `the program's answer`. */
      readonly subject?: string;
      readonly recorded: string | null;
      readonly actual: string | null;
      readonly changes?: readonly Change[];
    }
  /** The program waited for more of a call than the recording has. */
  | { readonly kind: "no-answer"; readonly call: RecordedCallName; readonly cause: "gave-up" | "unfinished" }
  /** A connection that can't be replayed was refused. */
  | ({ readonly kind: "refused-connection"; readonly endpoint: string } & Caught)
  | {
      readonly kind: "never-made";
      readonly calls: readonly RecordedCallName[];
      /** Present if every one of them only fetched something, which the program may have cached: their URLs. */
      readonly downloads?: readonly string[];
    }
  | {
      readonly kind: "exit";
      readonly recorded: Ending;
      readonly actual: Ending;
      /** Present if the two endings are the same, but came of exceptions of these two types. */
      readonly exceptions?: { readonly recorded: string; readonly actual: string };
    }
  /** The program's response to the request that it served. */
  | { readonly kind: "response"; readonly changes: readonly Change[] }
  | ({ readonly kind: "stdout" } & Pick<Change, "narrowest"> & OutputDifference)
  /** A tracked file of the workspace, named as in the run's patch. */
  | ({
      readonly kind: "file";
      readonly path: string;
      /** Set if it differed as this call was about to change it, and not at the end. */
      readonly foundBy?: number;
    } & FileDifference);

/**
 * `missing` and `extra`: only the recorded run, or only the replay, left the file there. `stale`: the program loaded it
 * as it was recorded, although it has been edited since.
 */
export type FileDifference =
  | ({ readonly problem: "text" } & Pick<Change, "narrowest"> & OutputDifference)
  | { readonly problem: "missing" | "extra" | "mode" | "stale" };

/** A way in which a replay left the recording, with a sentence that says so. */
export type Divergence = DivergenceFacts & { readonly message: string };

/** Recorded calls that weren't made, because the program now sends such calls elsewhere. */
export interface BaseUrlChange {
  /** What their URLs began with. */
  readonly recorded: string;
  /** The variable that sets it, where that is known. */
  readonly variable?: string;
  readonly message: string;
}

/** How a program failed on replay, where the recorded run didn't fail in that way. */
export interface Crash {
  /** The first line of its exception, or else its last line on stderr. Absent if it died without a word. */
  readonly error?: string;
  /** Where the exception was thrown, innermost first, as `function (file)`. Empty if there was none. */
  readonly frames: readonly string[];
  readonly message: string;
}

/** How a session followed its recording. */
export interface CallsReport {
  readonly matched: boolean;
  /** False when the recording is unfinished. */
  readonly complete: boolean;
  readonly calls: { readonly recorded: number; readonly followed: number };
  /** Present if the recording has routine calls, such as logins. They aren't among `calls`. */
  readonly routine?: number;
  /** In the order they happened. */
  readonly divergences: readonly Divergence[];
  /** Worth knowing, but no divergence. */
  readonly notes: readonly string[];
  /** Present if these are why it diverged. Their messages are among the notes. */
  readonly baseUrls?: readonly BaseUrlChange[];
  /** Present if `ignoreToolResults` let requests pass: the notes that say so. */
  readonly excused?: readonly string[];
}

export interface ReplayReport extends CallsReport {
  readonly ending: Ending;
  /** Only in a replay that diverged. */
  readonly crash?: Crash;
  /** Whether the program ran under the gate. If not, a connection that went round the proxy can't have been seen. */
  readonly gated?: boolean;
  readonly notGatedBecause?: string | undefined;
}

export function requestLine({ method, url }: RequestName): string {
  return `${method} ${shortened(url, 300)}`;
}

/** Whether the program asked for something that the recording couldn't give. */
export function isRefusal({ kind }: Divergence): boolean {
  return !["never-made", "loose-match", "changed-answer", "exit", "response", "stdout", "file"].includes(kind);
}

/** The crash, if the divergences are only what a program leaves undone by crashing. */
export function crashBehind({ crash, divergences: [first] }: ReplayReport): Crash | undefined {
  if (!first) return undefined;
  const isLeftUndone = first.kind === "changed-message" ? first.actual === null : !isRefusal(first);
  return isLeftUndone && first.kind !== "loose-match" && first.kind !== "changed-answer" ? crash : undefined;
}
