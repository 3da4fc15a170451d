import type { ByteCallHead } from "../../model/call-head.ts";
import { headerValue } from "../../model/http.ts";
import type { ByteCall } from "../../model/run.ts";
import { kindOf } from "./head.ts";
import { hasFailed, outcomeOf } from "./outcome.ts";
import { requestOf, statementsIn } from "./request.ts";

/** The same for the calls of one transaction, explicit or not. Undefined for a call that is in none. */
export function transactionOf({ headers }: ByteCallHead): string | undefined {
  const number = headerValue(headers, "transaction");
  return number && `${headerValue(headers, "connection")}.${number}`;
}

/** The calls whose changes were taken back, by a ROLLBACK or by an error. */
export function undoneCalls(calls: readonly ByteCall[]): Set<ByteCall> {
  const undone = new Set<ByteCall>();
  const open = new Map<
    string,
    { readonly calls: ByteCall[]; readonly savepoints: [name: string, at: number][]; hasFailed: boolean }
  >();
  for (const call of calls) {
    const name = transactionOf(call.request);
    if (!name) continue;
    const transaction = open.get(name) ?? { calls: [], savepoints: [], hasFailed: false };
    open.set(name, transaction);
    const { tag } = outcomeOf(call);
    const isMark = kindOf(call.request) === "statement" && (tag === "ROLLBACK" || tag === "SAVEPOINT");
    const last = isMark ? statementsIn(requestOf(call)).at(-1) : undefined;
    const savepoint = last?.text.split(/\s+/).at(-1) ?? "";
    transaction.calls.push(call);
    if (tag === "SAVEPOINT") transaction.savepoints.push([savepoint, transaction.calls.length]);
    else if (last?.action.kind === "back-to-savepoint") {
      const [, at = 0] = transaction.savepoints.findLast(([marked]) => marked === savepoint) ?? [];
      for (const later of transaction.calls.splice(at)) undone.add(later);
      transaction.hasFailed = false;
    }
    // If the connection broke during a COMMIT, nobody knows whether that went through.
    else transaction.hasFailed ||= tag === "ROLLBACK" || (hasFailed(call) && !call.failure);
  }
  for (const transaction of open.values())
    if (transaction.hasFailed) for (const call of transaction.calls) undone.add(call);
  return undone;
}
