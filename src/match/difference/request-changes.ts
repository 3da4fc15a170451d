import { type Change, firstChanges } from "../../model/change.ts";
import type { RequestView } from "../../model/request-view.ts";
import { contentChanges, fieldChanges } from "./content-changes.ts";
import { stringChanges } from "./json-changes.ts";
import { isRpc, withNumberingRule } from "./rpc-numbering.ts";

/** Empty if the two are the same request. */
export function requestChanges(before: RequestView, after: RequestView): Change[] {
  return firstChanges(allChanges(before, after));
}

function* allChanges(before: RequestView, after: RequestView): Generator<Change> {
  yield* stringChanges({ path: "method" }, before.method, after.method);
  yield* stringChanges({ path: "URL" }, before.location, after.location);
  yield* fieldChanges(before.query, after.query, (name) => ({ path: `?${name}`, rule: `query:${name}` }));
  yield* fieldChanges(before.conditions, after.conditions, (name) => ({
    path: `header ${name}`,
    rule: `header:${name}`,
  }));
  const isNumbered = isRpc(before.content);
  for (const change of contentChanges(before.content, after.content))
    yield isNumbered ? withNumberingRule(change) : change;
}
