import { endsCall, opensCall, type RunEvent } from "../../model/events.ts";
import { sideOf } from "../../model/run.ts";
import { redactionFor } from "../../protocols/protocols.ts";
import { RedactingLog } from "../../redact/redacting-log.ts";
import type { Redactor } from "../../redact/redactor.ts";
import { type LateSecret, SecretFocus } from "../../redact/secret-focus.ts";
import { CapturedCall } from "./captured-call.ts";

export interface FocusedLogSettings {
  readonly redactor: Redactor;
  /** When the log began, on the clock that all logs share. */
  readonly origin: number;
  /** How much of one call is held in memory. */
  readonly captureLimit: number;
  onWarning(message: string): void;
  onEvent?(redacted: RunEvent): void;
  onCallBegun?(call: CapturedCall): void;
  onCallEnded(call: CapturedCall): void;
}

/** Redacts the events of one of many logs that share a redactor, and tells which calls' credentials they hold. */
export class FocusedLog {
  readonly #settings: FocusedLogSettings;
  readonly #redacting: RedactingLog;
  readonly #focus: SecretFocus;
  readonly #calls = new Map<number, CapturedCall>();
  #served: number | undefined;

  constructor(settings: FocusedLogSettings) {
    this.#settings = settings;
    this.#focus = new SecretFocus(settings.redactor.secrets.learned);
    const kept = { now: () => 0, append: (event: RunEvent) => this.#keep(event), flush(): void {} };
    this.#redacting = new RedactingLog(kept, settings.redactor, redactionFor, settings.onWarning);
  }

  /** The calls whose answers gave out a credential that this log's program then used. */
  get issuers(): CapturedCall[] {
    return [...this.#focus.issuers].filter((issuer) => issuer instanceof CapturedCall);
  }

  get late(): ReadonlyMap<string, LateSecret> {
    return this.#focus.late;
  }

  append(event: RunEvent): void {
    const { redactor, origin, captureLimit } = this.#settings;
    if (opensCall(event) && event.role === "served") this.#served = event.call;
    else if (opensCall(event)) this.#calls.set(event.call, new CapturedCall(origin, captureLimit));
    const isAnswer = "call" in event && sideOf(event) === "response";
    // A server can't repeat a secret before the program has sent it.
    if (!isAnswer && event.kind !== "values" && (event.kind !== "end" || event.trailers)) redactor.secrets.catchUp();
    const isServed = "call" in event && event.call === this.#served;
    this.#focus.source = isServed ? "served" : isAnswer ? this.#calls.get(event.call) : undefined;
    this.#focus.isReceived = isServed !== isAnswer;
    if (redactor.idle) this.#keep(event);
    else this.focused(() => this.#redacting.append(event));
    // Nothing comes before a request's head.
    if (isServed && opensCall(event)) this.#focus.late.clear();
  }

  /** Gives out what is still held back, since nothing more will come. */
  release(): void {
    this.#focus.source = undefined;
    this.focused(() => this.#redacting.release());
  }

  /** Runs a task in which the redactor knows this log's own credentials too. */
  focused<T>(task: () => T): T {
    const { secrets } = this.#settings.redactor;
    const before = secrets.focus;
    secrets.focus = this.#focus;
    try {
      return task();
    } finally {
      secrets.focus = before;
    }
  }

  #keep(event: RunEvent): void {
    const { onEvent, onCallBegun, onCallEnded } = this.#settings;
    onEvent?.(event);
    const call = "call" in event ? this.#calls.get(event.call) : undefined;
    if (!call || !("call" in event)) return;
    call.add(event);
    if (opensCall(event)) onCallBegun?.(call);
    if (!endsCall(event)) return;
    this.#calls.delete(event.call);
    onCallEnded(call);
  }
}
