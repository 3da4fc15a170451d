import { encodeLatin1 } from "../../../model/bytes.ts";
import { encodeCommand } from "../../../wire/redis/values.ts";
import { firstArgument, isRoutineCommand, mayWrite } from "../command-table.ts";
import type { Command } from "./command.ts";

/** Past this, an `EXEC` names its longer commands without their values. Each was a call of its own, with its values. */
const MOST_CONTEXT_BYTES = 8 * 1024 * 1024;
const SHORT_COMMAND_BYTES = 256;

/** What a connection has watched and queued. */
export class Transaction {
  /** Set between `MULTI` and `EXEC`. */
  isOpen = false;
  #commands: Command[] = [];
  /** The commands between the first `WATCH` and `MULTI`, on which the program bases what it then queues. */
  #reads: Command[] = [];
  readonly #readsBefore = new WeakMap<Command, readonly Command[]>();

  enter(command: Command): void {
    const { name } = command;
    if (command.isQueued) this.#commands.push(command);
    else if (this.isOpen && name === "EXEC") {
      command.context = this.#commands;
      this.#readsBefore.set(command, this.#reads);
      this.#clear();
    } else if (name === "RESET" || name === (this.isOpen ? "DISCARD" : "UNWATCH")) this.#clear();
    else if (!this.isOpen) this.#enterOutside(command);
  }

  /** Says why the real server mustn't run this `EXEC`, where part of its transaction was replayed. */
  objectionTo(exec: Command): string | undefined {
    const reads = this.#readsBefore.get(exec);
    if (!reads || !exec.context.some(({ name }) => mayWrite(name))) return undefined;
    const isReplayed = ({ route }: Command): boolean => route === "answered";
    if (exec.context.some((command) => isReplayed(command) && !command.bytes))
      return "a replayed command of its transaction was too large to hold and send again; fork at its MULTI or before";
    const isWatchReplayed = exec.context.some((command) => command.name === "WATCH" && isReplayed(command));
    // With no read on this connection, the program may have made its reads on another.
    return isWatchReplayed && (reads.length === 0 || reads.some(isReplayed))
      ? "its transaction rests on what was read under WATCH from the recording, which the real server may no longer hold; fork at that WATCH or before"
      : undefined;
  }

  #enterOutside(command: Command): void {
    const { name, words } = command;
    if (name === "WATCH" || name === "MULTI") this.#commands.push(command);
    else if (this.#commands.length > 0 && !isRoutineCommand(name, () => words)) this.#reads.push(command);
    if (name !== "MULTI") return;
    const commands = this.#commands;
    this.isOpen = true;
    command.undo = () => {
      if (this.#commands === commands) this.#clear();
    };
  }

  #clear(): void {
    this.isOpen = false;
    this.#commands = [];
    this.#reads = [];
  }
}

/** What a call's question holds before its own command. It is never sent to the server. */
export function contextBytes({ context }: Command): Uint8Array[] {
  let size = 0;
  return context.map(({ name, words, bytes }) => {
    size += bytes?.length ?? 0;
    if (bytes && (size <= MOST_CONTEXT_BYTES || bytes.length <= SHORT_COMMAND_BYTES)) return bytes;
    const start = words
      .slice(0, firstArgument(name) + 1)
      .map((word) => (word.length > SHORT_COMMAND_BYTES ? "" : word));
    return encodeLatin1(encodeCommand([...start, "..."]));
  });
}
