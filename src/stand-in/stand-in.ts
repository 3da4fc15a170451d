import { readFileSync } from "node:fs";
import process from "node:process";
import { setTimeout } from "node:timers/promises";
import { decodeUtf8 } from "../model/bytes.ts";
import type { AskedCommand, CommandEnding, CommandStart, RunOrder, StandInWiring } from "../model/commands.ts";
import { REFUSED_STATUS } from "../model/commands.ts";
import { deferred } from "../model/waiting.ts";
import { type Frame, textFrame } from "../wire/command-frames.ts";
import { CallerInput } from "./caller-input.ts";
import { CallerOutput } from "./caller-output.ts";
import { commandEnvironment } from "./environment.ts";
import { Link } from "./link.ts";
import { rawWords } from "./raw-words.ts";
import { RealCommand } from "./real-command.ts";
import { copier, releasePredecessor } from "./successor.ts";
import { SIGNALS } from "./watchdog.ts";

/** How much output may wait for the caller to read it. After a signal we read on, to come to the command's ending. */
const WAITING_BYTES = { usually: 1024 * 1024, signalled: 64 * 1024 * 1024 };
/**
 * We take more output than a pipe would, so a caller may end a command, and wait for it without reading what we hold.
 * After such a signal, output that isn't read for this long is given up.
 */
const UNREAD_OUTPUT_MS = { afterDeath: 500, afterExit: 5000 };
const ENDING_SIGNALS = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];
/** Ctrl-C reaches the recorder too. A replay sends it to us along with the program, so the recorder must log it first. */
const GROUP_SIGNAL_MS = 30;

/**
 * Takes a command's place. What the caller gives goes to the recorder, and the caller gets what the recorder answers.
 * If the recorder wants the real command, that is connected to the recorder too, as its server would be. Should the
 * recorder go away, the two are joined directly.
 */
export class StandIn {
  real: RealCommand | undefined;
  readonly #recorder: StandInWiring;
  readonly #link: Link;
  readonly #input: CallerInput;
  readonly #output = new CallerOutput();
  readonly #toldToEnd = deferred<string>();
  /** Those that came before there was a real command. */
  readonly #earlySignals: string[] = [];
  readonly #script: string | undefined;
  #start: CommandStart;
  #passingInput: Promise<void> | undefined;
  #signalling = Promise.resolve();
  #mayWait = WAITING_BYTES.usually;

  constructor(recorder: StandInWiring, asked: AskedCommand, args: readonly string[]) {
    this.#recorder = recorder;
    this.#link = new Link(recorder);
    this.#input = new CallerInput(asked, recorder.recorderInput);
    const raw = rawWords(args, Object.values(process.env));
    this.#script = raw?.script;
    const script = asked.scripts?.map((path) => readFileSync(path, "utf8")).join("\n");
    this.#start = { ...asked, args: raw?.shown ?? args, input: "none", unreadInput: this.#input.unreadInput, script };
    this.#output.onBroken = (output) => void this.real?.breakOutput(output);
  }

  get start(): CommandStart {
    return this.#start;
  }

  /** Resolves to how this process is to end, once all output is written. */
  async run(): Promise<CommandEnding> {
    const started = deferred();
    for (const name of SIGNALS) listenFor(name, () => void started.promise.then(() => this.#onSignal(name)));
    const { kind, frames } = await this.#input.opening();
    this.#start = { ...this.#start, input: kind };
    void this.#link.send(textFrame("start", JSON.stringify(this.#start)), ...frames);
    started.resolve();
    const answered = deferred();
    this.#passingInput = this.#passInput(answered.promise);
    const ending = (await this.#follow(answered.resolve)) ?? (await this.#goOnAlone(frames, answered.resolve));
    if (!this.real) this.#input.skip(ending.consumed ?? 0);
    const written = this.#output.written();
    const patience = ending.signal ? UNREAD_OUTPUT_MS.afterDeath : UNREAD_OUTPUT_MS.afterExit;
    const stuck = this.#toldToEnd.promise.then((signal) => this.#output.stalled(patience).then(() => signal));
    const signal = await Promise.race([written, stuck]);
    // A thread that is stuck in a write keeps the runtime from exiting, so only a signal can end us now.
    return signal ? { ...ending, signal: ending.signal ?? signal } : ending;
  }

  /** Does what the recorder says. Resolves to undefined if that goes away first. */
  async #follow(onReached: () => void): Promise<CommandEnding | undefined> {
    void this.#link.send().then((isSent) => isSent && onReached());
    for await (const frame of this.#link.frames()) {
      if (frame.kind === "exit") return JSON.parse(decodeUtf8(frame.bytes));
      if (frame.kind === "start") releasePredecessor();
      else if (frame.kind === "run") this.#runReal(JSON.parse(decodeUtf8(frame.bytes)));
      else this.#show(frame);
      if (this.#output.waiting > this.#mayWait) await Promise.race([this.#output.written(), this.#toldToEnd.promise]);
      if (this.#output.waiting > this.#mayWait) await this.#output.written();
    }
    return undefined;
  }

  async #goOnAlone(opening: readonly Frame[], onReady: () => void): Promise<CommandEnding> {
    const { ask, program } = this.#start;
    if (ask !== undefined) {
      this.#show(textFrame("stdout", ask));
      return { code: 0, signal: null };
    }
    if (!this.real && !this.#recorder.mayRunAlone) {
      this.#show(textFrame("stderr", `codeinstances: the replay is over, so ${program} gets no answer\n`));
      return { code: REFUSED_STATUS, signal: null };
    }
    const isNew = !this.real;
    const real = this.real ?? this.#runReal(undefined);
    if (isNew && this.#start.background) releasePredecessor();
    for (const frame of isNew ? opening : []) await real.take(frame);
    onReady();
    void this.#passingInput?.then(() => real.take(textFrame("eof")));
    return real.ended;
  }

  #runReal(order: RunOrder | undefined): RealCommand {
    const link = order && new Link(this.#recorder, order.id);
    const emit = async (frame: Frame): Promise<void> => {
      if (this.#link.isLost || !(await link?.send(frame))) this.#show(frame);
      // The command is held up by a slow reader as it would be without us, and not only once the sockets are full.
      if (frame.kind === "stdout" || frame.kind === "stderr")
        await Promise.race([this.#output.written(frame.kind), real.exited.promise]);
    };
    const plumbing = {
      sharesInput: this.#input.isShared,
      joinsOutputs: this.#output.isJoined,
      env: commandEnvironment(order?.unwiring),
      script: this.#start.background ? undefined : this.#script,
    };
    const real = new RealCommand(this.#start.background ? copier(this.#start) : this.#start, plumbing, emit);
    this.real = real;
    for (const name of this.#earlySignals) void real.signal(name);
    if (link) void this.#connect(real, link);
    return real;
  }

  async #connect(real: RealCommand, link: Link): Promise<void> {
    void link.send();
    void real.ended.then(async (ending) => {
      // A replay must not end the command before the signal that ended it.
      await this.#signalling;
      // A file is kept whole, however little of it the command read.
      if (this.#input.isShared) await this.#passingInput;
      await link.send(textFrame("exit", JSON.stringify({ ...ending, consumed: this.#input.consumed() })));
    });
    for await (const frame of link.frames()) await real.take(frame);
  }

  async #passInput(canBegin: Promise<void>): Promise<void> {
    await canBegin;
    while (!this.#input.hasEnded) {
      const frame = await this.#input.read();
      if (!(await this.#link.send(frame))) await this.real?.take(frame);
    }
  }

  #onSignal(name: string): void {
    if (ENDING_SIGNALS.includes(name)) {
      this.#mayWait = WAITING_BYTES.signalled;
      this.#toldToEnd.resolve(name);
    }
    this.#signalling = this.#signalling.then(async () => {
      const hasHadIt = await this.real?.hasHadOrEnded(name);
      if (hasHadIt) await setTimeout(GROUP_SIGNAL_MS);
      void this.#link.send(textFrame("signal", name));
      if (!this.real) this.#earlySignals.push(name);
      else if (!hasHadIt) await this.real.signal(name);
    });
  }

  #show({ kind, bytes }: Frame): void {
    if (kind === "stdout" || kind === "stderr") this.#output.write(kind, bytes);
    else if (kind === "closed") this.#output.close(decodeUtf8(bytes) === "stdout" ? "stdout" : "stderr");
  }
}

function listenFor(signal: string, listener: () => void): void {
  try {
    process.on(signal, listener);
  } catch {
    // This system has no such signal.
  }
}
