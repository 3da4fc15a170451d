import { isSetting } from "../command-table.ts";
import { Command } from "./command.ts";

/** No server knows this command, so it fails a transaction as the one that it stands for did. */
const REFUSED = "codeinstances-refused";

/**
 * What a server must still be told of the commands that were answered without it, before a fork's call can go there.
 * Only what belongs to the connection is kept, so sending it changes no data.
 */
export class Backlog {
  #commands: Command[] = [];
  /** Where in the list the transaction that is under way begins. */
  #transactionStart: number | undefined;
  /** What would end the part of that transaction which the server has seen. */
  #ending: "DISCARD" | "UNWATCH" | undefined;
  #isInMulti = false;

  get isEmpty(): boolean {
    return this.#commands.length === 0;
  }

  /** Takes note of a command that the server never got. Commands come in the order in which the program sent them. */
  add(command: Command): void {
    const { name, isQueued, hasFailed, bytes, expects } = command;
    const substitute = (word: string): Command =>
      Object.assign(Command.of(word), { isQueued, hasFailed: true, expects });
    if (isQueued) this.#addToTransaction(hasFailed || !bytes ? substitute(REFUSED) : command);
    else if (this.#ends(command)) {
      const since = this.#commands.splice(this.#transactionStart ?? this.#commands.length);
      this.#commands.push(...since.filter((one) => isSetting(one.name) && !one.isQueued));
      if (this.#ending) this.#commands.push(substitute(this.#ending));
      this.#transactionStart = this.#ending = undefined;
      if (!hasFailed) for (const one of [...command.context, command]) this.#addIfSetting(one);
    } else if (hasFailed) return;
    else if (name === "MULTI" || name === "WATCH") {
      this.#addToTransaction(command);
      this.#isInMulti ||= name === "MULTI";
    } else this.#addIfSetting(command);
  }

  /** Takes note of a command that the server gets. */
  noteSent(command: Command): void {
    if (command.isQueued) return;
    if (this.#ends(command)) this.#ending = undefined;
    else this.#noteBegun(command);
  }

  take(): Command[] {
    for (const command of this.#commands.slice(this.#transactionStart ?? this.#commands.length))
      this.#noteBegun(command);
    this.#transactionStart = undefined;
    return this.#commands.splice(0);
  }

  #noteBegun({ name }: Command): void {
    if (name === "WATCH") this.#ending ??= "UNWATCH";
    if (name === "MULTI") [this.#ending, this.#isInMulti] = ["DISCARD", true];
  }

  #ends({ name }: Command): boolean {
    const ends = name === "RESET" || (this.#isInMulti ? name === "EXEC" || name === "DISCARD" : name === "UNWATCH");
    if (ends) this.#isInMulti = false;
    return ends;
  }

  #addToTransaction(command: Command): void {
    this.#transactionStart ??= this.#commands.length;
    this.#commands.push(command);
  }

  #addIfSetting(command: Command): void {
    const last = this.#commands.at(-1);
    if (isSetting(command.name)) this.#commands.push(command);
    // This was the command whose reply was to be skipped, so no later one's must be.
    else if (last?.name === "CLIENT REPLY" && last.words[2]?.toUpperCase() === "SKIP") this.#commands.pop();
  }
}
