import { messageOf } from "../model/errors.ts";
import type { CallEvent, EventLog, RunEvent, StdioEvent, StdioStream, VariableEvent } from "../model/events.ts";
import type { CallRedaction, OnUncheckedSide } from "./call-redaction.ts";
import { redactFileEvent } from "./file-content.ts";
import type { Redactor } from "./redactor.ts";
import { TextFilter } from "./text-filter.ts";

/** Gives the redaction of a call's protocol. `protocol` is undefined for HTTP. */
export type RedactionFor = (
  protocol: string | undefined,
  redactor: Redactor,
  onUnchecked: OnUncheckedSide,
) => CallRedaction;

/** Takes credentials out of events on their way to a log. */
export class RedactingLog implements EventLog {
  readonly #log: EventLog;
  readonly #redactor: Redactor;
  readonly #redactionFor: RedactionFor;
  readonly #onWarning: (message: string) => void;
  readonly #calls = new Map<number, CallRedaction>();
  /** The protocols of the calls that aren't HTTP. An event may still come after its call is over. */
  readonly #protocols = new Map<number, string>();
  readonly #stdio = new Map<StdioStream, TextFilter<StdioEvent>>();
  #hasKeptName = false;

  constructor(log: EventLog, redactor: Redactor, redactionFor: RedactionFor, onWarning: (message: string) => void) {
    this.#redactionFor = redactionFor;
    this.#log = log;
    this.#redactor = redactor;
    this.#onWarning = onWarning;
  }

  now(): number {
    return this.#log.now();
  }

  append(event: RunEvent): void {
    if (event.kind === "exit") this.release();
    this.#keep(() => this.#redact(event));
  }

  flush(): void {
    this.#log.flush();
  }

  /** Appends what is still held back, since nothing more will come. */
  release(): void {
    for (const call of this.#calls.values()) this.#keep(() => call.abandon());
    for (const filter of this.#stdio.values()) this.#keep(() => filter.end());
  }

  #keep(redacted: () => RunEvent[]): void {
    try {
      for (const event of redacted()) this.#log.append(event);
    } catch (error) {
      this.#onWarning(`part of the run couldn't be checked for secrets, and is left out: ${messageOf(error)}`);
    }
  }

  /** There is no default case, so that a new kind of event doesn't compile until someone has decided about it. */
  #redact(event: RunEvent): RunEvent[] {
    switch (event.kind) {
      case "request":
      case "open":
      case "response":
      case "data":
      case "message":
      case "end":
      case "failure":
        return this.#redactCall(event);
      case "start":
        return [this.#redactor.start(event)];
      case "values":
        return [{ ...event, bytes: this.#redactor.valueLines(event.bytes) }];
      case "exit":
        return [event.outcome ? { ...event, outcome: this.#redactor.text(event.outcome) } : event];
      case "stdio":
        return this.#redactStdio(event);
      case "variable":
        return [this.#redactVariable(event)];
      case "entry":
      case "git-object":
      case "change":
      case "git-change":
      case "effect":
        if (event.kind !== "git-object") this.#checkName(event.path);
        return [redactFileEvent(this.#redactor, event)];
      // These hold only numbers, fixed words, addresses and paths. Replay finds a connection by its address and a file
      // by its path, so those stay.
      case "tree":
      case "repository":
      case "source":
      case "changes-end":
      case "unrecorded":
      case "lookup":
      case "origin":
      case "signal":
        return [event];
    }
  }

  /** A replay needs a file's name as it was. */
  #checkName(path: string): void {
    if (this.#hasKeptName || this.#redactor.patterns(path) === path) return;
    this.#hasKeptName = true;
    this.#onWarning(`--redact matches the names of files in the workspace, which are kept as they are: ${path}`);
  }

  /** Its own secrets are out already. The rest of its value may hold what a pattern matches. */
  #redactVariable({ variable, ...event }: VariableEvent): VariableEvent {
    return { ...event, variable: { ...variable, value: this.#redactor.patterns(variable.value) } };
  }

  #redactStdio(event: StdioEvent): StdioEvent[] {
    const { stream } = event;
    const filter =
      this.#stdio.get(stream) ??
      new TextFilter(
        this.#redactor.rules([], stream === "stdin" ? "received" : "sent"),
        (problem) => this.#onWarning(`${stream} ${problem}`),
        this.#redactor,
      );
    this.#stdio.set(stream, filter);
    return filter.push(event);
  }

  #redactCall(event: CallEvent): CallEvent[] {
    const { call } = event;
    if (event.kind === "open") this.#protocols.set(call, event.protocol);
    const redaction =
      this.#calls.get(call) ??
      this.#redactionFor(this.#protocols.get(call), this.#redactor, (side, problem) =>
        this.#onWarning(`the ${side} of call ${call} ${problem}`),
      );
    const events = redaction.take(event);
    if (event.kind === "failure" || redaction.isOver) this.#calls.delete(call);
    else this.#calls.set(call, redaction);
    return events;
  }
}
