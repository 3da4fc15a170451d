import type { Call } from "../model/run.ts";
import type { Viewer } from "./viewer.ts";

/** A note for each ignore rule that applies to nothing. Calls that matched byte for byte haven't been read until now. */
export function idleRuleNotes(viewer: Viewer, calls: readonly Call[]): string[] {
  for (const call of calls) {
    if (viewer.idleRules.size === 0) break;
    viewer.call(call);
    for (const event of call.events) {
      if (event.kind === "message" && event.side === "request" && event.type === "text")
        viewer.content(event.bytes.read(), []);
    }
  }
  return [...viewer.idleRules].map(({ text, reading }) => `--ignore "${text}" matched nothing (read as ${reading})`);
}
