import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { cleanUpLater } from "./cleanup.ts";
import { cleanEnvironment, type Variables } from "./environment.ts";

export interface StartOptions {
  readonly cwd?: string;
  /** Added to a clean environment. */
  readonly env?: Variables;
  /** Piped in. `true` leaves the pipe open for `type`. Without it, stdin is /dev/null. */
  readonly stdin?: string | Uint8Array | true;
  /** Milliseconds until it counts as hanging. */
  readonly patience?: number;
}

export interface Finished {
  readonly code: number | null;
  readonly signal: string | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** Below the test timeout, so that a hang is reported with the output so far. */
const PATIENCE_MS = 40_000;

/** A process in a group of its own. Nothing in the group outlives it. */
export class Running {
  readonly finished: Promise<Finished>;
  readonly #child;
  readonly #output = { stdout: "", stderr: "" };
  readonly #changes = new EventEmitter();
  #seen = 0;
  #closed = false;

  constructor([command, ...args]: readonly string[], { cwd, env, stdin, patience = PATIENCE_MS }: StartOptions = {}) {
    const stdio = [stdin === undefined ? "ignore" : "pipe", "pipe", "pipe"] as const;
    this.#child = spawn(command, args, { cwd, env: cleanEnvironment(env), stdio: [...stdio], detached: true });
    // A program may exit without reading its input.
    this.#child.stdin?.on("error", () => {});
    if (stdin !== true) this.#child.stdin?.end(stdin);
    for (const stream of ["stdout", "stderr"] as const) {
      this.#child[stream].setEncoding("utf8").on("data", (text) => {
        this.#output[stream] += text;
        this.#changes.emit("change");
      });
    }
    const watchdog = setTimeout(() => {
      this.#output.stderr += `\n[killed: still running after ${patience} ms]`;
      this.#killGroup();
    }, patience);
    cleanUpLater(() => this.#killGroup());
    this.finished = once(this.#child, "close").then(([code, signal]) => {
      clearTimeout(watchdog);
      this.#killGroup();
      this.#closed = true;
      this.#changes.emit("change");
      return { code, signal, ...this.#output };
    });
  }

  get pid() {
    return this.#child.pid;
  }

  /** Waits for `text` on stdout, after whatever was last waited for. */
  async printed(text: string) {
    while (!this.#output.stdout.includes(text, this.#seen)) {
      if (this.#closed) throw new Error(`It ended without printing "${text}": ${JSON.stringify(this.#output)}`);
      await once(this.#changes, "change");
    }
    this.#seen = this.#output.stdout.indexOf(text, this.#seen) + text.length;
  }

  type(text: string) {
    this.#child.stdin.write(text);
  }

  endInput() {
    this.#child.stdin.end();
  }

  /** Signals this process alone. */
  kill(signal: NodeJS.Signals) {
    process.kill(this.#child.pid, signal);
  }

  #killGroup() {
    if (this.#closed || !this.#child.pid) return;
    try {
      process.kill(-this.#child.pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH" && error.code !== "EPERM") throw error;
    }
  }
}
