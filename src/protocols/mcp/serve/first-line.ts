import type { Clock } from "../../../model/clock.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import { JsonRpcLines } from "../../../wire/json-rpc-lines.ts";
import { framesIn } from "../../command/steps.ts";
import { isAnswer } from "../messages.ts";

/** A command may be waiting for input that looks like JSON and has no line end, so that is held for no longer. */
const LINE_END_MS = 1000;

/** A command's input, which is held until its first line shows whether it is JSON-RPC. All of it can then be read. */
export class FirstLine {
  /** Undefined while that takes more input to tell. A notification counts as a request. */
  isRequest: boolean | undefined;
  readonly #program: Channel;
  readonly #lines = new JsonRpcLines();
  readonly #held: Part[] = [];
  #unread: Promise<readonly Part[]> | undefined;

  constructor(program: Channel, arrived: readonly Part[]) {
    this.#program = program;
    this.#hold(arrived);
  }

  async settle(clock: Clock): Promise<boolean> {
    while (this.isRequest === undefined) {
      const unread = this.#program.read();
      if (this.#held.length > 0 && !(await clock.within(LINE_END_MS, unread))) this.#unread = unread;
      const parts = this.#unread ? [] : await unread;
      if (parts.length === 0) this.isRequest = false;
      this.#hold(parts);
    }
    return this.isRequest;
  }

  async read(): Promise<readonly Part[]> {
    if (this.#held.length > 0) return this.#held.splice(0);
    const unread = this.#unread;
    this.#unread = undefined;
    return unread ?? this.#program.read();
  }

  #hold(parts: readonly Part[]): void {
    for (const part of parts) {
      this.#held.push(part);
      if (part.kind !== "data") this.isRequest ??= false;
      for (const { kind, bytes } of this.isRequest === undefined ? framesIn(part) : []) {
        const [first] = kind === "stdin" ? this.#lines.push(bytes) : [{ messages: undefined }];
        if (first) this.isRequest ??= first.messages !== undefined && !first.messages.some(isAnswer);
      }
    }
  }
}
