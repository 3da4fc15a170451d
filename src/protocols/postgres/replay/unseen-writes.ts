import type { ByteCall } from "../../../model/run.ts";
import { callNumbers } from "../../../model/wording.ts";
import { changedNothing } from "../describe/description.ts";
import { databaseUrl, headerText, kindOf } from "../head.ts";
import { requestOf, statementsIn } from "../request.ts";
import { mayWrite } from "../sql/actions.ts";
import { transactionOf, undoneCalls } from "../transactions.ts";

const MOST_NAMED = 8;
const TAKES_A_LOCK = /\bpg_(?:try_)?advisory_(?:xact_)?lock|\bfor\s+(?:no\s+key\s+)?(?:update|share)\b/i;

/** Names the replayed writes by what they did, and the locks that the real database was never asked for. */
export function whatServerLacks(replayed: readonly ByteCall[]): string | undefined {
  const calls = replayed.toSorted((one, other) => one.seq - other.seq);
  const undone = undoneCalls(calls);
  const byName = new Map<string, number[]>();
  const databases = new Set<string>();
  const ended = new Set(calls.filter(isCommit).map(({ request }) => transactionOf(request)));
  for (const call of calls) {
    if (kindOf(call.request) !== "statement" || undone.has(call) || headerText(call.request, "fetch")) continue;
    for (const { action, command, table, text } of statementsIn(requestOf(call))) {
      const isOpen = headerText(call.request, "begin") !== undefined && !ended.has(transactionOf(call.request));
      const holdsLock = TAKES_A_LOCK.test(text) && (isOpen || /advisory_lock/i.test(text));
      const writes = mayWrite(action) && !changedNothing(call);
      if (!writes && !holdsLock) continue;
      const what = `${command} ${table ?? ""}`.trimEnd();
      const name = !writes ? `the lock of ${what}` : action.kind === "run" ? `whatever ${what} changed` : what;
      const seqs = byName.get(name) ?? [];
      if (seqs.at(-1) !== call.seq) seqs.push(call.seq);
      byName.set(name, seqs);
      databases.add(databaseUrl(call.request));
    }
  }
  if (byName.size === 0) return undefined;
  const named = [...byName].slice(0, MOST_NAMED).map(([name, seqs]) => `${name} (${callNumbers(seqs)})`);
  const more = byName.size > MOST_NAMED ? `; and ${byName.size - MOST_NAMED} more` : "";
  return `${[...databases].join(" and ")} went live without what was only replayed: ${named.join("; ")}${more}`;
}

function isCommit({ request }: ByteCall): boolean {
  return /^(?:COMMIT|END)$/.test(headerText(request, "command") ?? "");
}
