import { CodeInstancesError } from "../model/errors.ts";
import type { RunEvent, StartEvent } from "../model/events.ts";
import type { Run } from "../model/run.ts";
import { shortened } from "../model/wording.ts";
import { createFileLog } from "../modes/file-log.ts";
import { addVariables, findSecrets, hasFirstRules, recordedVariables } from "../modes/run-secrets.ts";
import { runtime } from "../runtime/runtime.ts";
import { closingSummary } from "../session/closing-summary.ts";
import { withRun } from "../store/open-run.ts";
import { refuseToOverwrite } from "./new-file.ts";
import { defaulted, type Given, required, resolveOptions } from "./options/option.ts";
import { secretPatterns } from "./options/run-types.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, PATH, type Path } from "./options/types.ts";

export const REDACT_OPTIONS = optionTable(
  {
    /** Patterns whose matches are replaced, besides the credentials that recording would take out. */
    match: defaulted(secretPatterns("match"), [], { "--match <REGEX>": "Also replace what this matches" }),
    /** Where to write the copy. It must not exist. */
    output: required(PATH, { "-o, --output <FILE>": "Where to write the copy, which must not exist" }),
  },
  ...READING,
  "onWarning",
);

export interface RedactOptions extends Given<typeof REDACT_OPTIONS> {}

export interface RedactedRun {
  /** Undefined for the copy of an unfinished run, which is unfinished too. */
  readonly id: string | undefined;
  readonly replaced: number;
}

/** Copies an instance without the patterns' matches, credential fields and this environment's secrets. */
export async function redact(file: Path, options: RedactOptions): Promise<RedactedRun> {
  const { output, match, onWarning, ...watch } = resolveOptions(REDACT_OPTIONS, options);
  const path = instancePath(file);
  refuseToOverwrite("redact", output);
  async function copy(run: Run): Promise<RedactedRun> {
    refuseUnknownParts(run, path);
    const { start } = run;
    const kept = Object.entries(start.env).flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
    const recorded = recordedVariables(run);
    const firstRules = hasFirstRules(start);
    const { redactor, stored } = findSecrets(runtime, Object.fromEntries(kept), {
      redact: match,
      recorded,
      firstRules,
    });
    addVariables(redactor.secrets, runtime.processes.environment(), true);
    warnOfUnknownValues(run, onWarning);
    const log = await createFileLog(runtime, { path: output, redactor, onWarning, onLoss: () => {} });
    const clean = (values: StartEvent["env"]): StartEvent["env"] =>
      Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value && redactor.text(value)]));
    const named = recordedVariables({ start, events: [] }).map((one) => ({
      ...one,
      value: redactor.patterns(one.value),
    }));
    const variables = [...named, ...(stored.variables ?? [])];
    log.append({
      ...start,
      env: clean(start.env),
      secrets: firstRules ? {} : undefined,
      variables,
      keptSecrets: undefined,
    });
    for (const event of eventsAfterStart(run)) log.append(event);
    if (run.id === undefined) log.leaveUnfinished();
    const id = run.id && log.seal(await closingSummary(log, runtime.codecs));
    if (log.loss) throw new CodeInstancesError("file", log.loss.cause);
    return { id, replaced: redactor.replaced };
  }
  return withRun(runtime, path, copy, watch);
}

/** A run that kept its secrets names its secret variables, but only the environment can say what they held. */
function warnOfUnknownValues(run: Run, onWarning: (message: string) => void): void {
  if (!run.start.keptSecrets) return;
  const env = runtime.processes.environment();
  const unset = recordedVariables(run).flatMap(({ name, setBy }) => (env[name] || setBy === "command" ? [] : [name]));
  if (unset.length > 0) onWarning(`not set, so the copy may still hold their values: ${unset.join(", ")}`);
}

/** What this release skipped can't be checked for secrets, and a copy without it would pass for the whole run. */
function refuseUnknownParts({ skipped = [] }: Run, path: string): void {
  if (skipped.length === 0) return;
  const parts = skipped.map((part) => JSON.stringify(shortened(part, 60))).join(", ");
  const message = `can't redact ${path}: it holds ${parts}, which this release doesn't know: upgrade codeinstances`;
  throw new CodeInstancesError("version", message);
}

function* eventsAfterStart({ events }: Run): Generator<RunEvent> {
  for (const event of events) {
    if (event.kind !== "start") yield "bytes" in event ? { ...event, bytes: event.bytes.read() } : event;
  }
}
