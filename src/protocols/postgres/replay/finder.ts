import { createSHA256 } from "hash-wasm";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { CallFinder, FinderSettings } from "../../answering.ts";
import { kindOf } from "../head.ts";
import { startUpFinder } from "../opening/start-up-calls.ts";
import { StatementFinder } from "./statement-finder.ts";

export async function finder(calls: readonly ByteCall[], settings: FinderSettings): Promise<CallFinder<ByteCallHead>> {
  const isStartUp = (head: ByteCallHead): boolean => kindOf(head) === "start-up";
  const startUps = startUpFinder(
    calls.filter(({ request }) => isStartUp(request)),
    settings,
  );
  const hasher = await createSHA256();
  let statements: StatementFinder | undefined;
  // The calls are read only once the program has connected, by when the secrets in its environment are known.
  function found(): StatementFinder {
    const others = ({ request }: ByteCall): boolean => !isStartUp(request);
    statements ??= new StatementFinder(calls.filter(others), settings, hasher);
    return statements;
  }
  return {
    identify: (exchange, then) => (isStartUp(exchange.request) ? startUps : found()).identify(exchange, then),
    idleRules: () => [...found().reader.blanker.idle],
  };
}
