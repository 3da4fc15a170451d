import type { IHasher } from "hash-wasm";
import type { AnswerView } from "../match/difference/answer-changes.ts";
import type { IgnoreRule } from "../match/ignore-rule.ts";
import type { AnswerMixer } from "../match/mix/answer-fields.ts";
import type { CallHead } from "../model/call-head.ts";
import type { Codecs } from "../model/codecs.ts";
import type { Side } from "../model/events.ts";
import type { RequestName } from "../model/report.ts";
import type { RequestView } from "../model/request-view.ts";
import type { Call } from "../model/run.ts";
import type { CallRedaction, OnUncheckedSide } from "../redact/call-redaction.ts";
import type { Redactor } from "../redact/redactor.ts";
import type { Answering } from "./answering.ts";
import type { WireFormat } from "./wire-format.ts";

/**
 * All that is particular to one protocol. The rest of the product asks through this interface, and never looks at a
 * protocol's name. A protocol opens no socket and reads no clock: it is handed the ones that it needs.
 *
 * `Head` is how one of its calls begins, and `Recorded` is one of its calls in a file.
 */
export interface Protocol<Head extends CallHead = CallHead, Recorded extends Call = Call> {
  /** As the `open` event of its calls has it. It is also the feature that a file with such calls requires. */
  readonly name: string;
  /** The ways in which it travels. Each splits a connection's bytes into calls. */
  readonly wireFormats: readonly WireFormat[];
  /** How its calls are matched, replayed and refused. Absent only where there is no wire format to bring any. */
  readonly answering?: Answering<Head, Recorded>;
  readonly description: Description<Recorded>;
  /** Takes the credentials out of one call's events. */
  redaction(redactor: Redactor, onUnchecked: OnUncheckedSide): CallRedaction;
  /** Reads recorded calls for `diff` and `shrink`. */
  views(settings: ViewSettings): CallViews<Recorded>;
  /** Whether a new call, of any protocol, is the same step as a recorded one, though what it sends may have changed. */
  isSameStep(recorded: Head, live: CallHead): boolean;
}

/** How an answer turned out, in the protocol's own terms. */
export interface CallResult {
  /** Such as 404, or `INSERT 0 1`. */
  readonly status: number | string;
  readonly isError: boolean;
}

/** A few lines of a call under a short label, such as `rows` and a table. */
export type Excerpt = readonly [label: string, text: string];

/** What `show`, `grep`, the viewer and the exports say of a call. */
export interface Description<Recorded extends Call> {
  /** What was done and to what, such as `POST` and a URL. */
  name(call: Recorded): RequestName;
  /** Undefined if no answer began. */
  result(call: Recorded): CallResult | undefined;
  version(call: Recorded, side: Side): string | undefined;
  /** The line above one side's headers and body. */
  firstLine(call: Recorded, side: Side): string;
  /** Turns all that one side sent into what a person reads. Undefined where the bytes are that already. */
  decoder(call: Recorded, side: Side, codecs: Codecs): ((bytes: Uint8Array) => Uint8Array) | undefined;
  /** How many bytes one side sent, where the call's own bytes also hold a framing of ours. */
  size?(call: Recorded, side: Side): number;
  /** Whether making the call twice may change something twice. */
  isWrite(call: Recorded): boolean;
  /** Of a run's calls of this protocol, those whose changes were taken back, as by a rollback. */
  undone?(calls: readonly Recorded[]): ReadonlySet<Recorded>;
  /**
   * Whether the call only keeps a connection going, as a handshake does. How many of those a client makes depends on
   * its pool, so a replay doesn't expect them, and answers each as often as it is asked. It must not be a write.
   */
  isRoutine?(call: Recorded): boolean;
  /** For a routine call that must still come once: a text that it shares with the calls which may come in its place. */
  owedAs?(call: Recorded): string | undefined;
  /** All that was asked, as one text, where the bytes also hold what is incidental. Equal texts are the same request. */
  question?(call: Recorded): string;
  /** What a transcript shows below the call's heading. It must read only the beginning of a long call. */
  excerpts?(call: Recorded): Excerpt[];
  /** What it fetched, as `--may-skip` takes it, if a program that has the answer in a cache needn't make the call. */
  download?(call: Recorded): string | undefined;
  /** Its OpenTelemetry span's name, where that is more than its method. */
  spanName?(call: Recorded): string;
  /** For its OpenTelemetry span, by that project's conventions. */
  spanAttributes(call: Recorded): Readonly<Record<string, string | number | undefined>>;
}

export interface ViewSettings {
  readonly codecs: Codecs;
  readonly ignore?: readonly IgnoreRule[];
  readonly ignoreToolResults?: boolean;
  /** SHA-256, for what is too large to hold. */
  readonly hasher: IHasher;
}

/** What calls mean, apart from spelling and timing. */
export interface CallViews<Recorded extends Call = Call> {
  request(call: Recorded): RequestView;
  answer(call: Recorded): AnswerView;
  /** Lets `shrink` swap single fields between two answers. Without one, it swaps whole answers. */
  mixer?(good: Recorded, bad: Recorded): AnswerMixer | undefined;
}
