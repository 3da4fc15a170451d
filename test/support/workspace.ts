import { expect } from "bun:test";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "./authority.ts";
import { temporaryFolder } from "./cleanup.ts";
import type * as client from "./client.mjs";
import { type Finished, Running, type StartOptions } from "./running.ts";
import { NODE, type Runtime } from "./runtimes.ts";
import { refuseInUnitTests } from "./suites.ts";
import type { Wrapper } from "./wrappers.ts";

/** The file that `record`, `replay` and `show` use unless told otherwise. */
export const FILE = "run.instance";

export interface CliOptions extends StartOptions {
  readonly wrap?: Wrapper;
}

export interface RunOptions extends CliOptions {
  readonly flags?: readonly string[];
  readonly file?: string;
}

/** A temporary folder in which the CLI runs. Its TMPDIR is `tmp` inside it. */
export class Workspace {
  #programs = 0;

  constructor(
    readonly runtime: Runtime,
    readonly folder = temporaryFolder(),
  ) {
    mkdirSync(this.path("tmp"), { recursive: true });
    this.write("upstream.pem", testAuthority.certificate);
  }

  path(name: string) {
    return join(this.folder, name);
  }

  read(name = FILE) {
    return readFileSync(this.path(name));
  }

  write(name: string, content: string | Uint8Array) {
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  /** The command that runs `main` under Node. Only its text is copied, so it gets its data as `input`. */
  program<Input>(main: (tools: typeof client, input: Input) => unknown, input?: Input) {
    const tools = JSON.stringify(import.meta.resolve("./client.mjs"));
    const source = `import * as tools from ${tools};\nawait (${main})(tools, ${JSON.stringify(input)});\n`;
    return [NODE, this.write(`program-${++this.#programs}.mjs`, source)];
  }

  start(args: readonly string[], { wrap = (command) => [...command], env, ...options }: CliOptions = {}) {
    refuseInUnitTests("the built CLI");
    const command = wrap([...this.runtime.command, ...args]);
    return new Running(command, { cwd: this.folder, env: { TMPDIR: this.path("tmp"), ...env }, ...options });
  }

  run(args: readonly string[], options?: CliOptions) {
    return this.start(args, options).finished;
  }

  /** Trusts the test authority. */
  startRecording(command: readonly string[], { flags = [], file = FILE, ...options }: RunOptions = {}) {
    return this.start(["record", "-o", file, "--upstream-ca", "upstream.pem", ...flags, "--", ...command], options);
  }

  record(command: readonly string[], options?: RunOptions) {
    return this.startRecording(command, options).finished;
  }

  /** Runs the stored command if it is given none. */
  replay(command: readonly string[] = [], { flags = [], file = FILE, ...options }: RunOptions = {}) {
    return this.run(["replay", file, ...flags, ...(command.length > 0 ? ["--", ...command] : [])], options);
  }

  /** `replay --json`: the report, with the exit code, stderr and the kinds of its divergences. */
  async report(command?: readonly string[], { flags = [], ...options }: RunOptions = {}) {
    const { code, stdout, stderr } = await this.replay(command, { ...options, flags: ["--json", ...flags] });
    expect(stdout, stderr).toStartWith("{");
    const report = JSON.parse(stdout);
    return { ...report, code, stderr, kinds: report.divergences.map(({ kind }) => kind) };
  }

  /** `show --json`. */
  async show(file = FILE) {
    return JSON.parse(succeeded(await this.run(["show", "--json", file])).stdout);
  }

  /** Records, stops the upstreams and replays. Both must exit 0 and print the same. */
  async roundTrip(command: readonly string[], upstreams: readonly { stop(): unknown }[], options: RunOptions = {}) {
    const recorded = succeeded(await this.record(command, options));
    for (const upstream of upstreams) await upstream.stop();
    const replayed = succeeded(await this.replay([], { file: options.file, wrap: options.wrap }));
    expect(replayed.stdout).toBe(recorded.stdout);
    return { recorded, replayed };
  }
}

export function succeeded(finished: Finished) {
  expect(finished.code, `${finished.stdout.slice(0, 2000)}\n${finished.stderr}`).toBe(0);
  return finished;
}

/** What a program passed to `say`. */
export function said({ stdout, stderr }: Finished) {
  expect(stdout, stderr).toEndWith("\n");
  return stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
