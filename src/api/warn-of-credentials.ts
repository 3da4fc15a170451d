import type { Run } from "../model/run.ts";
import { lateTokenRisk } from "../model/scope.ts";

const IF_KEPT = {
  export: "keeps its credentials, and so does the export",
  page: "keeps its credentials, and so does the page",
  report: "holds credentials: read the report before you share it",
};

/** For a job that makes something to pass on from the run at `path`, which may carry the run's credentials with it. */
export function warnOfCredentials(
  { start, id }: Run,
  path: string,
  made: keyof typeof IF_KEPT,
  onWarning: (message: string) => void,
): void {
  if (start.keptSecrets) onWarning(`${path} ${IF_KEPT[made]}`);
  const risk = lateTokenRisk(start.scope, id);
  if (risk) onWarning(`${path}: ${risk}`);
}
