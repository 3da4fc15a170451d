import { describeDivergence } from "../../match/describe-divergence.ts";
import { describeIdleRule, type IgnoreRule } from "../../match/ignore-rule.ts";
import { assembleCall } from "../../model/assemble-call.ts";
import type { CallEvent, EventLog } from "../../model/events.ts";
import type { Header } from "../../model/http.ts";
import type { Divergence } from "../../model/report.ts";
import { type HttpCall, isHttp, type Run, type StoredBytes, withStoredBytes } from "../../model/run.ts";
import { servedCallOf } from "../../model/scope.ts";
import { compareResponses } from "../../protocols/http/compare/served-response.ts";
import { redactionFor } from "../../protocols/protocols.ts";
import { loadChecksums } from "../../redact/checksums.ts";
import { RedactingLog } from "../../redact/redacting-log.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { Recorder } from "../recorder.ts";
import { wasRedacted } from "../run-secrets.ts";
import { hasWholeRequest, type Rerun, whyTurnedAway } from "./turned-away.ts";

export interface ResponseSettings {
  readonly ignore?: readonly IgnoreRule[];
  /** A different response is only a note. */
  readonly ignoreOutput: boolean;
  /** The headers that are sent in place of the recorded ones. */
  readonly header: readonly Header[];
}

export interface ResponseFindings {
  readonly divergences: readonly Divergence[];
  readonly notes: readonly string[];
  /** Notes which say that a rule matched nothing, and which the response has made untrue. */
  readonly voidNotes: readonly string[];
  /** Set if the server seems to have turned down a placeholder or a cut body, so that the replay proves nothing. */
  readonly turnedAway?: string | undefined;
}

const PART_OF_REQUEST =
  "the request's body was too long or wasn't read to its end, so only its start was kept and sent";

/** Compares the response that a replayed server gives with the recorded one. */
export class ResponseCheck {
  /** To be given the served request and its response. */
  readonly recorder: Recorder;
  readonly #recorded: HttpCall | undefined;
  readonly #redactor: Redactor;
  readonly #settings: ResponseSettings;
  readonly #redacting: RedactingLog | undefined;
  readonly #events: CallEvent<StoredBytes>[] = [];

  private constructor(run: Run, redactor: Redactor, settings: ResponseSettings) {
    this.#recorded = servedCallOf(run);
    this.#redactor = redactor;
    this.#settings = settings;
    const kept: EventLog = {
      now: () => 0,
      append: (event) => "call" in event && this.#events.push(withStoredBytes(event)),
      flush(): void {},
    };
    this.#redacting = wasRedacted(run.start) ? new RedactingLog(kept, redactor, redactionFor, () => {}) : undefined;
    this.recorder = new Recorder(this.#redacting ?? kept, () => {});
  }

  static async create(run: Run, redactor: Redactor, settings: ResponseSettings): Promise<ResponseCheck> {
    await loadChecksums();
    return new ResponseCheck(run, redactor, settings);
  }

  finish(progress: Rerun["progress"]): ResponseFindings {
    this.#redacting?.release();
    const [recorded, sanitizer, settings] = [this.#recorded, this.#redactor, this.#settings];
    const now = this.#events.length > 0 ? assembleCall(this.#events) : undefined;
    if (!recorded || !now || !isHttp(now)) return { divergences: [], notes: [], voidNotes: [] };
    const { changes, applied } = compareResponses(recorded, now, { ...settings, codecs: sanitizer.codecs, sanitizer });
    const found = changes.length > 0 ? [describeDivergence({ kind: "response", changes })] : [];
    return {
      divergences: settings.ignoreOutput ? [] : found,
      notes: [
        ...(hasWholeRequest(recorded) ? [] : [PART_OF_REQUEST]),
        ...(settings.ignoreOutput ? found : []).map(({ message }) => message),
      ],
      voidNotes: applied.map(describeIdleRule),
      turnedAway: whyTurnedAway(recorded, {
        status: now.response?.status ?? 0,
        given: settings.header,
        progress,
        isVariablePlaceholder: (text) => sanitizer.secrets.isVariablePlaceholder(text),
      }),
    };
  }
}
