// `codeinstances runner`: the recorder that a test runner's plugin starts for each worker. See docs/runner-protocol.md.
import {
  blindSpotNotes,
  judgeCall,
  openWorker,
  placeholdersFor,
  runTest,
  type TestWorker,
  unusedFiles,
} from "../../api/runner.ts";
import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import { printable, quoted } from "../../model/printable.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { BegunTest, RunnerOutcome } from "../../model/test-runner.ts";
import { deferred } from "../../model/waiting.ts";
import type { Command, Context } from "../command.ts";
import { asFlags } from "../flags.ts";
import { type BeginRequest, modeOf, type Request, readRequest } from "./requests.ts";
import { testFailure } from "./test-failure.ts";
import { TEST_FLAGS, TestOptions } from "./test-options.ts";

const PROTOCOL_VERSION = 1;

interface Verdict {
  readonly failure: string | undefined;
  readonly notes: readonly string[];
  readonly instance: string | undefined;
}

export async function serveRunner(
  { runtime, terminal }: Context,
  allCommands: () => Promise<Command[]>,
): Promise<number> {
  // Ctrl-C reaches the runner too, which then ends its test in good order. We end when our input does.
  terminal.trapSignals(() => {});
  const runner = new Runner(runtime, new TestOptions(runtime, allCommands));
  for await (const line of await terminal.inputLines()) {
    const answer = await runner
      .answer(line)
      .catch((error: unknown) => ({ error: printable(messageOf(error, asFlags(TEST_FLAGS))) }));
    if (!(await terminal.stdout.write(`${JSON.stringify(answer)}\n`))) break;
  }
  await runner.close();
  return 0;
}

class Runner {
  readonly #runtime: Runtime;
  readonly #options: TestOptions;
  #worker: TestWorker | undefined;
  /** The runner's main process, until a test's notes have said what can't be seen. */
  #untold: number | undefined;
  /** Undefined between tests. */
  #endTest: ((outcome: RunnerOutcome) => Promise<Verdict>) | undefined;

  constructor(runtime: Runtime, options: TestOptions) {
    this.#runtime = runtime;
    this.#options = options;
  }

  async answer(line: string): Promise<object> {
    const request = readRequest(line);
    switch (request.op) {
      case "open":
        this.#worker ??= await openWorker(request.pid);
        this.#untold = request.runner;
        return { version: PROTOCOL_VERSION, shims: this.#runtime.shims, settings: this.#worker.settingsPath };
      case "variables":
        return { env: this.#modeOf(request) === "record" ? {} : await placeholdersFor(request.paths, request) };
      case "begin":
        return this.#begin(request);
      case "judge": {
        const verdict = judgeCall({ ...request, mode: this.#modeOf(request) }, await this.#options.of(request));
        return { ...verdict, note: verdict.note && printable(verdict.note) };
      }
      case "drop":
        this.#worker?.dropConnections();
        return {};
      case "end":
        return this.#end(request.outcome);
      case "unused":
        return { unused: unusedFiles(request.tests) };
    }
  }

  /** A test that is still open was cut short, so its recording is kept as a failed one. */
  async close(): Promise<void> {
    try {
      if (this.#endTest) await this.#end("failed");
    } finally {
      await this.#worker?.close();
    }
  }

  #modeOf({ mode, env }: Extract<Request, { op: "variables" | "begin" | "judge" }>): ReturnType<typeof modeOf> {
    return modeOf(mode, env ?? this.#runtime.processes.environment());
  }

  async #begin(request: BeginRequest): Promise<BegunTest> {
    if (!this.#worker) throw new CodeInstancesError("usage", "a test was begun before the worker was opened");
    if (this.#endTest) throw new CodeInstancesError("usage", "marked tests can't run at the same time in one process");
    const warnings: string[] = [];
    const options = { ...request, ...(await this.#options.of(request)), onWarning: warnings.push.bind(warnings) };
    const [begun, outcome] = [deferred<BegunTest>(), deferred<RunnerOutcome>()];
    const test = { ...request, mode: this.#modeOf(request) };
    const ended = runTest(this.#worker, test, options, (given) => {
      begun.resolve(given);
      return outcome.promise;
    });
    const answer = await Promise.race([begun.promise, ended.then(() => begun.promise)]);
    this.#endTest = async (how): Promise<Verdict> => {
      outcome.resolve(how);
      const { report, instance } = await ended;
      const diverged = report?.matched === false;
      const isKeptAside = instance !== undefined && instance !== answer.instance;
      const aside = isKeptAside ? [`the test failed, so its recording was only kept as ${quoted(instance)}`] : [];
      const blindSpot = this.#untold === undefined ? [] : blindSpotNotes(this.#untold);
      this.#untold = undefined;
      return {
        failure: diverged ? testFailure(report, answer.instance, request.recordWith) : undefined,
        notes: [...warnings, ...aside, ...(diverged ? [] : (report?.notes ?? [])), ...blindSpot].map(printable),
        instance,
      };
    };
    return answer;
  }

  #end(outcome: RunnerOutcome): Promise<Verdict> {
    const endTest = this.#endTest;
    if (!endTest) throw new CodeInstancesError("usage", "no test has begun");
    this.#endTest = undefined;
    return endTest(outcome);
  }
}
