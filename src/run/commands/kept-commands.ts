import { COMMAND_MARK, RECORDER_VARIABLE, type StandInWiring, type Unwiring } from "../../model/commands.ts";
import type { ProcessWatch, Program } from "../../model/processes.ts";
import type { ByteCall } from "../../model/run.ts";
import type { Runtime } from "../../model/runtime.ts";
import { within } from "../../model/waiting.ts";
import { CommandServer } from "../../protocols/command/serve/command-server.ts";
import { isCommand, unstartedPrograms } from "../../protocols/command/serve/failed-start.ts";
import { hadSignal } from "../../protocols/command/steps.ts";
import { fitsAny, namePattern, toolPattern } from "../../protocols/command/tool-pattern.ts";
import type { ServedCommands } from "../../proxy/connection-context.ts";
import type { SessionCommands } from "../../session/session-commands.ts";
import { PROXY_SETTING } from "../wiring/proxy-variables.ts";
import type { ToolSettings, Wiring, WiringContext } from "../wiring/wiring.ts";
import { EscapedCommands } from "./escaped-commands.ts";

const STARTING_MS = 3000;
const LOOK_INTERVAL_MS = 20;

/** The recorder's side of `--tool`, for one run of a program. */
export class KeptCommands implements ServedCommands {
  readonly #runtime: Runtime;
  readonly #session: SessionCommands;
  readonly #recorded: readonly ByteCall[];
  readonly #server: CommandServer;
  /** The globs that have fitted no command yet. */
  readonly #idle: { readonly tool: Set<string>; readonly "run-tool": Set<string> };
  #unwiring: Unwiring = { set: {}, prepend: {}, hidden: {} };
  #mark: string | undefined;
  /** What only the environment of a stand-in holds. */
  #standInMark: string | undefined;
  /** How many stand-ins are connected. */
  #connected = 0;
  /** Undefined as long as no program has started, or where its input can't be told from others. */
  #runsInput: string | undefined;
  #escapes: EscapedCommands | undefined;
  #watch: ProcessWatch | undefined;

  /** `directory` is where the program starts. */
  constructor(runtime: Runtime, session: SessionCommands, directory: string, onWarning: (message: string) => void) {
    const { tools, runTools = [] } = session;
    this.#runtime = runtime;
    this.#session = session;
    this.#recorded = [...session.unusedCalls()].filter(isCommand);
    this.#idle = { tool: new Set(tools), "run-tool": new Set(runTools) };
    this.#server = new CommandServer({
      ...session,
      base: seenFolder(runtime, directory),
      unwiring: () => this.#unwiring,
      isRunsInput: (identity) => (this.#runsInput ?? identity) === identity,
      onWarning,
      admit: (commands) => {
        for (const idle of Object.values(this.#idle))
          for (const glob of idle) if (fitsAny(glob, commands)) idle.delete(glob);
        return { isToRun: runTools.some((glob) => fitsAny(glob, commands)) };
      },
    });
  }

  readonly serve: ServedCommands["serve"] = (peer, target, responder) => {
    this.#connected++;
    return this.#server.serve(peer, target, responder).finally(() => this.#connected--);
  };

  /** What the environment of a stand-in or a real command holds. Undefined as long as no real command has run. */
  get mark(): string | undefined {
    return this.#server.hasRunAny ? this.#mark : undefined;
  }

  /** Call it before the program starts. `marker` is in the environment of the run's processes. */
  watch(marker: string, command: readonly string[]): void {
    const { processes } = this.#runtime;
    const isKept = (pid: number): boolean => !!this.#mark && processes.descendsFromMarked(pid, this.#mark);
    this.#escapes = new EscapedCommands(this.#session.tools, command, isKept);
    this.#watch = processes.watch(marker, this.#escapes);
  }

  adopt({ pid, input }: Program): void {
    this.#runsInput = input;
    this.#watch?.adopt(pid);
  }

  stopWatching(): void {
    this.#watch?.stop();
  }

  isInside(pid: number): boolean {
    return this.mark !== undefined && this.#runtime.processes.descendsFromMarked(pid, this.mark);
  }

  onStarting(pid: number, command: readonly string[]): void {
    const isStandIn = this.#runtime.standIn().command.every((word, at) => at === 0 || word === command[at]);
    if (!isStandIn && this.#escapes?.wants("", pid))
      this.#escapes.onSeen({ executable: command[0] ?? "", command, env: {} });
  }

  /** What shims are told. `ours` is all that they add to the environment of a child process. */
  settings({ mode, proxy, folder, inherited }: WiringContext, ours: Required<Wiring>): ToolSettings {
    const { command: standIn, env, recorderInput } = this.#runtime.standIn();
    const { tools } = this.#session;
    const wiring: StandInWiring = {
      port: proxy.port,
      authorization: proxy.authorization,
      mayRunAlone: mode === "record",
      recorderInput,
      standIn,
    };
    // With the folder in it, the mark also tells these processes as the run's to whatever looks for leftovers.
    const mark = `${folder.path}/command`;
    this.#mark = `${COMMAND_MARK}=${mark}`;
    this.#standInMark = `${RECORDER_VARIABLE}=${JSON.stringify(wiring)}`;
    this.#unwiring = {
      set: Object.fromEntries(Object.entries(ours.set).map(([name, value]) => [name, [value, inherited[name]]])),
      prepend: ours.prepend,
      hidden: Object.fromEntries(Object.entries(inherited).filter(([name]) => PROXY_SETTING.test(name))),
    };
    return {
      pattern: toolPattern(tools),
      names: namePattern(tools),
      standIn,
      env: { ...env, [COMMAND_MARK]: mark, [RECORDER_VARIABLE]: JSON.stringify(wiring) },
      failed: unstartedPrograms(this.#recorded),
    };
  }

  signal(name: string): void {
    if (this.#standInMark && this.#recorded.some((call) => hadSignal(call, name)))
      this.#runtime.processes.killMarked(this.#standInMark, name);
  }

  /** A program may start a command and end at once. Without this wait, whether that is a call would be a race. */
  async awaitStarting(): Promise<void> {
    const [mark, began] = [this.#standInMark, performance.now()];
    while (mark && this.#runtime.processes.findMarked(mark).length > this.#connected) {
      if (performance.now() - began > STARTING_MS) return;
      await within(LOOK_INTERVAL_MS, new Promise(() => {}));
    }
  }

  /** Ask once the program has ended. */
  warnings(mode: WiringContext["mode"]): string[] {
    this.stopWatching();
    const tools = mode === "record" ? [...this.#idle.tool] : [];
    // A command may not need them, so unlike a request with a placeholder in it, it isn't refused.
    const missing = (this.#server.hasRunAny && this.#session.missingSecrets?.join(", ")) || undefined;
    return [
      ...(missing ? [`not set, so the commands that ran for real had a placeholder: ${missing}`] : []),
      ...(this.#escapes?.warnings(mode) ?? []),
      ...tools.map((glob) => `--tool "${glob}" matched no command that a Python or JavaScript process started`),
      ...Array.from(this.#idle["run-tool"], (glob) => `--run-tool "${glob}" matched no kept command`),
    ];
  }
}

/** As a process that starts there finds it. */
function seenFolder({ files, processes }: Runtime, directory: string): string {
  const seen = processes.asSeen?.(directory) ?? directory;
  try {
    return files.realPath(seen);
  } catch {
    // It exists only in the copy of a workspace.
    return seen;
  }
}
