import { encodeLatin1, looksBinary } from "../model/bytes.ts";
import type { ChangeEvent, EntryEvent, GitObjectEvent } from "../model/workspace.ts";
import type { Redactor } from "./redactor.ts";
import { applyRules, type Rule } from "./rule.ts";

export type FileEvent = EntryEvent | GitObjectEvent | ChangeEvent;

/** Gives the event itself if it holds no credential. */
export function redactFileEvent<Event extends FileEvent>(redactor: Redactor, event: Event): Event {
  // These hold only names, which stay as paths do.
  if (event.kind === "git-object" && event.type === "tree") return event;
  const bytes = redactFile(redactor, event.bytes);
  return bytes === event.bytes ? event : { ...event, bytes, ...(event.kind === "entry" && { redacted: true }) };
}

/** A program reads a file as it does an answer, so its credentials get placeholders of their own shape. */
export function redactFile(redactor: Redactor, bytes: Uint8Array): Uint8Array {
  if (bytes.length === 0) return bytes;
  const rules = redactor.rules([], "received");
  const text = redactor.codecs.latin1(bytes);
  const redacted = applyRules(looksBinary(bytes) ? rules.map(keepingLength) : rules, text, redactor.tally);
  return redacted === text ? bytes : encodeLatin1(redacted);
}

/** A binary file, such as a database, has lengths and offsets that must stay true. */
function keepingLength(rule: Rule): Rule {
  return (text, from, more) => {
    const { spans, undecided } = rule(text, from, more);
    const fitted = spans.map(({ start, end, replacement }) => ({
      start,
      end,
      replacement: replacement.padEnd(end - start, "A").slice(0, end - start),
    }));
    return { spans: fitted, undecided };
  };
}
