import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import type { HttpCall } from "../../../model/run.ts";
import type { RequestReader } from "./request-reader.ts";

/**
 * The ignore rules that apply to nothing. Calls that matched byte for byte haven't been read until now, which is only
 * worth doing for a rule of the user's.
 */
export function idleRules(reader: RequestReader, calls: readonly HttpCall[]): IgnoreRule[] {
  for (const call of calls) {
    if ([...reader.idleRules].every(({ builtIn }) => builtIn)) break;
    reader.call(call);
    for (const event of call.events) {
      if (event.kind === "message" && event.side === "request" && event.type === "text")
        reader.content(event.bytes.read(), []);
    }
  }
  return [...reader.idleRules];
}
