import type { Call } from "../model/run.ts";
import type { RequestReader } from "./request-reader.ts";

/** A note for each ignore rule that applies to nothing. Calls that matched byte for byte haven't been read until now. */
export function idleRuleNotes(reader: RequestReader, calls: readonly Call[]): string[] {
  for (const call of calls) {
    if (reader.idleRules.size === 0) break;
    reader.call(call);
    for (const event of call.events) {
      if (event.kind === "message" && event.side === "request" && event.type === "text")
        reader.content(event.bytes.read(), []);
    }
  }
  return [...reader.idleRules].map(({ text, reading }) => `--ignore "${text}" matched nothing (read as ${reading})`);
}
