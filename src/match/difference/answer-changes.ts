import { type Change, firstChanges } from "../../model/change.ts";
import type { Content, Field, Json } from "../../model/request-view.ts";
import type { Call } from "../../model/run.ts";
import { canonicalContent, canonicalJson } from "../canonical.ts";
import { contentChanges, fieldChanges } from "./content-changes.ts";
import { jsonChanges, stringChanges } from "./json-changes.ts";

/** All of a call after its request, apart from timing, chunking and encoding. */
export interface AnswerView {
  /** The status, and how the call failed if it did. */
  readonly outcome: string;
  readonly headers: readonly Field[];
  readonly content: Content;
  /** WebSocket messages from the program and from the server. */
  readonly sent: readonly Json[];
  readonly received: readonly Json[];
}

/** For an answer's `outcome`. */
export function describeCallOutcome({ failure, finished }: Call, status: number | string | undefined): string {
  const trouble = failure?.side === "request" ? "the program gave up" : failure?.reason;
  return [status, finished ? trouble : "unfinished"].filter(Boolean).join(", then ");
}

/** Equal for two answers exactly when there are no changes between them. */
export function canonicalAnswer({ outcome, headers, content, sent, received }: AnswerView): string {
  return canonicalJson([outcome, headers, sent, received]) + canonicalContent(content);
}

export function answerChanges(a: AnswerView, b: AnswerView): Change[] {
  return firstChanges([
    ...stringChanges({ path: "status" }, a.outcome, b.outcome),
    ...fieldChanges(a.headers, b.headers, (name) => ({ path: `header ${name}` })),
    ...firstChanges(oncePerStream(contentChanges(a.content, b.content))),
  ]).map(withoutNarrowest);
}

export function messageChanges(a: AnswerView, b: AnswerView): Change[] {
  const sides = ["sent", "received"] as const;
  return firstChanges(sides.flatMap((path) => firstChanges(jsonChanges({ path }, a[path], b[path])))).map(
    withoutNarrowest,
  );
}

/** The rules in `narrowest` are for a replay's requests. Their paths wouldn't lead into a stream's events or a socket's messages. */
function withoutNarrowest({ narrowest: _, ...change }: Change): Change {
  return change;
}

/** Each event of a stream repeats the answer's id and time. Rules apply to one event at a time. */
function* oncePerStream(changes: Iterable<Change>): Generator<Change> {
  const seen = new Set<string>();
  for (const change of changes) {
    const key = JSON.stringify([change.path.replace(/^events\[\d+\]\./, ""), change.excerpts]);
    if (seen.has(key)) continue;
    seen.add(key);
    yield change.ignore ? { ...change, ignore: change.ignore.replace(/^events\[\*\]\./, "") } : change;
  }
}
