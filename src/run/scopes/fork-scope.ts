import type { Run } from "../../model/run.ts";
import { replayedScopeOf } from "../../model/scope.ts";
import type { ForkSession } from "../../session/fork-session.ts";
import type { FedProgram } from "../record.ts";
import type { RerunSettings } from "../settings.ts";

/** How a fork of one request or job starts its program. Undefined for any other run. */
export async function forkedScope(
  run: Run,
  { log, responder, sanitizer }: ForkSession,
  { header }: Pick<RerunSettings, "header">,
): Promise<FedProgram["scoped"]> {
  const scope = replayedScopeOf(run);
  if (!scope) return undefined;
  const { scopeLauncher } = await import("./launch-scope.ts");
  const launch = scopeLauncher({
    run,
    scope,
    header,
    // A fork is made to see how the run goes on.
    withoutSignals: true,
    responder,
    progress: responder.replayer.progress,
    recorder: log.recorder,
    onValues: (bytes) => log.add({ kind: "values", bytes }),
    redact: (text) => sanitizer.text(text, "received"),
  });
  return { scope: { ...scope, earlier: 0 }, launch };
}
