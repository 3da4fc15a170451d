import { CodeInstancesError } from "../../model/errors.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { BegunTest, EndedTest, MarkedTest, RunnerOutcome } from "../../model/test-runner.ts";
import { describeUnrecorded } from "../../model/unrecorded.ts";
import { TestRules } from "../../modes/test-rules.ts";
import { recordingSession } from "../../session/recording-session.ts";
import { replaySession } from "../../session/replay-session.ts";
import type { RecordingSettings, ReplayingSettings } from "../../session/settings.ts";
import { withRun } from "../../store/open-run.ts";
import { withPlaceholders } from "../secrets.ts";
import type { ReplaySettings } from "../settings.ts";
import { withStoredEnvironment } from "../stored-environment.ts";
import { failedInstanceOf, instanceOfTest, skippedInstanceOf } from "./test-files.ts";
import type { TestWorker } from "./worker.ts";

/** A shorter secret, such as the password `postgres`, may be in a test's name by chance. */
const SHORTEST_KEY = 16;

/** Told once the test's session listens. It lets the test run, and resolves to how that went. */
export type TestBody = (begun: BegunTest) => Promise<RunnerOutcome>;

export interface MarkedTestSettings {
  readonly recording: Omit<RecordingSettings, "output">;
  readonly replaying: ReplayingSettings & Pick<ReplaySettings, "strict" | "loose">;
}

/** Records or replays one test of a runner's. The runtime has the test's environment and folder as its own. */
export async function runMarkedTest(
  runtime: Runtime,
  worker: TestWorker,
  test: MarkedTest,
  { recording, replaying }: MarkedTestSettings,
  body: TestBody,
): Promise<EndedTest> {
  const instance = instanceOfTest(test.file, test.name);
  const exists = runtime.files.kindOf(instance) !== undefined;
  if (test.mode === "record" || (test.mode === "once" && !exists))
    return recordTest(runtime, worker, test, instance, recording, body);
  if (exists) return replayTest(runtime, worker, test, instance, replaying, body);
  const skipped = skippedInstanceOf(instance);
  if (runtime.files.kindOf(skipped)) return replayTest(runtime, worker, test, skipped, replaying, body);
  throw new CodeInstancesError("file", `${instance} is missing; to record it, run: ${test.recordWith}`);
}

async function recordTest(
  runtime: Runtime,
  worker: TestWorker,
  { name, folders }: MarkedTest,
  instance: string,
  settings: MarkedTestSettings["recording"],
  body: TestBody,
): Promise<EndedTest> {
  const { files, processes } = runtime;
  const [env, directory, output] = [processes.environment(), processes.directory(), failedInstanceOf(instance)];
  files.remove(output);
  const session = await recordingSession(runtime, env, {
    ...settings,
    output,
    isOneOfMany: true,
  });
  const { log } = session;
  // A test's parameters are in its name, and so in its file's, which no redaction reaches.
  if ([...log.secrets.byValue.keys()].some((secret) => secret.length >= SHORTEST_KEY && name.includes(secret))) {
    log.discard();
    throw new CodeInstancesError(
      "usage",
      "the test's name holds a secret, and so would its file's; give it another name or id",
    );
  }
  let outcome = "failed" as RunnerOutcome;
  await worker
    .serve(runtime, session, { env, command: [] }, settings, async (wired) => {
      log.begin({ command: [], directory, terminals: [], scope: { kind: "test", name, ...(folders && { folders }) } });
      outcome = await body({ mode: "record", instance, ...wired });
    })
    .catch((error: unknown) => {
      log.discard();
      throw error;
    });
  const {
    loss,
    movedTo: written = output,
    unrecorded,
  } = await log.finish({ code: outcome === "failed" ? 1 : 0, signal: null, timedOut: false });
  for (const connection of unrecorded) settings.onWarning(describeUnrecorded(connection));
  if (outcome === "skipped") {
    if (loss || files.kindOf(instance)) files.remove(written);
    else files.rename(written, skippedInstanceOf(instance));
    return {};
  }
  if (loss) throw new CodeInstancesError("file", `the test's recording is unfinished: ${loss.cause}`);
  if (outcome === "failed") return { instance: written };
  files.rename(written, instance);
  files.remove(skippedInstanceOf(instance));
  return { instance };
}

function replayTest(
  runtime: Runtime,
  worker: TestWorker,
  test: MarkedTest,
  instance: string,
  settings: MarkedTestSettings["replaying"],
  body: TestBody,
): Promise<EndedTest> {
  return withRun(runtime, instance, async (run) => {
    const given = runtime.processes.environment();
    const stored = withStoredEnvironment(given, run.start.env, true, settings.onWarning);
    // A key that is set stays as it is. A client that this test builds may be used again by one that goes live.
    const { env, hints } = await withPlaceholders(runtime, run, { env: stored, command: [] }, true);
    const caller = { env, command: [] };
    const rules = new TestRules(run.start.scope?.folders, test.folders, settings.ignore);
    const session = await replaySession(runtime, run, caller, { ...settings, ignore: rules.all });
    for (const hint of hints) session.verdict.hint(hint);
    let outcome = "failed" as RunnerOutcome;
    await worker.serve(runtime, session, caller, settings, async (wired) => {
      outcome = await body({ mode: "replay", instance, ...wired, env: changes(given, { ...env, ...wired.env }) });
      session.responder.progress.timeline.stop();
    });
    const report = rules.withoutNeedlessNotes(session.finish());
    // A test that skips itself half-way has made no claim about the calls that it left out.
    const isOnlyCutShort = outcome === "skipped" && report.divergences.every(({ kind }) => kind === "never-made");
    return isOnlyCutShort ? { instance } : { instance, report };
  });
}

function changes(before: Environment, after: Environment): BegunTest["env"] {
  const names = Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
  return Object.fromEntries(names.map((name) => [name, after[name] ?? null]));
}
