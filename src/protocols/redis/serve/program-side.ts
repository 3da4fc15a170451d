import { NO_BYTES } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { Channel, Part } from "../../../model/exchange.ts";
import type { Failure } from "../../../model/failure.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { RespScanner } from "../../../wire/redis/scanner.ts";
import { isError } from "../../../wire/redis/values.ts";
import type { ReplyOrder, Turn } from "../../reply-order.ts";
import { subscriptionOf } from "../command-table.ts";
import type { Command } from "./command.ts";

export interface CallHost {
  readonly order: ReplyOrder;
  readonly codecs: Codecs;
  /** The command's reply has gone out, after those of all earlier commands. */
  onReplied(command: Command): void;
  /** The call has failed, which a client can only be told by the end of its connection. */
  onFailed(failure: Failure): void;
}

/** One call, facing the program. Its reply waits for its turn, and any later value goes out between two replies. */
export class ProgramSide implements Channel {
  readonly #command: Command;
  readonly #host: CallHost;
  /** Only where the call goes on after its reply, so that its end doesn't tell where the reply ends. */
  readonly #scanner: RespScanner | undefined;
  readonly #left: Deferred<void> | undefined;
  #turn: Turn | undefined;
  #valuesInReply: number;
  #hasBegun = false;
  #isOver = false;
  #failure: Failure | undefined;

  constructor(command: Command, host: CallHost) {
    this.#command = command;
    this.#host = host;
    this.#scanner = command.listens ? new RespScanner() : undefined;
    this.#left = command.listens ? deferred() : undefined;
    this.#valuesInReply = subscriptionOf(command.name) ? command.words.length - 1 : 1;
    this.#turn = host.order.answer(() => {
      host.onReplied(command);
      if (this.#failure) host.onFailed(this.#failure);
    });
  }

  read(): Promise<readonly Part[]> {
    return this.#command.fromProgram.read();
  }

  async write(parts: readonly Part[]): Promise<void> {
    let room: Promise<void> | undefined;
    for (const part of parts) {
      if (this.#isOver) break;
      if (part.kind !== "data") this.#end(part.kind === "failure" ? part : undefined);
      else if (this.#command.expects === "reply" && part.bytes.length > 0) room = this.#send(part.bytes);
    }
    await room;
  }

  /** As in an `Exchange`. Once it has its reply, a subscription lasts for as long as the program likes. */
  readonly closing = (): Promise<void> | undefined => (this.#valuesInReply <= 0 ? this.#left?.promise : undefined);

  /** The program has closed its connection. That is how a subscription usually ends, and it is no failure. */
  leave(ending: Failure): void {
    const { route, fromServer, fromProgram } = this.#command;
    if (route === "live" && this.#scanner && this.#valuesInReply <= 0) void fromServer.put([{ kind: "end" }]);
    else void fromProgram.put([{ ...ending, kind: "failure" }]);
    fromProgram.close();
    this.#left?.resolve();
  }

  #send(bytes: Uint8Array): Promise<void> | undefined {
    if (!this.#hasBegun) this.#noteOutcome(String.fromCharCode(...bytes.subarray(0, 2)));
    this.#hasBegun = true;
    if (!this.#scanner) return this.#turn?.write(bytes, false);
    const text = this.#host.codecs.latin1(bytes);
    let room: Promise<void> | undefined;
    for (let at = 0; at < bytes.length; ) {
      const end = this.#scanner.scan(text, at);
      const isLast = end !== undefined && --this.#valuesInReply <= 0;
      const turn = this.#turn ?? this.#host.order.notice();
      this.#turn = isLast ? undefined : turn;
      room = turn.write(bytes.subarray(at, end), isLast);
      at = end ?? bytes.length;
    }
    return room;
  }

  #noteOutcome(start: string): void {
    const command = this.#command;
    command.hasFailed = isError({ type: start.charAt(0) }) || (command.name === "EXEC" && /^(?:_|\*-)/.test(start));
    if (command.hasFailed) command.undo?.();
  }

  #end(failure: Failure | undefined): void {
    const hasReplied = this.#scanner !== undefined && this.#valuesInReply <= 0;
    this.#isOver = true;
    this.#failure = failure;
    this.#command.fromProgram.close();
    this.#command.fromServer.close();
    void this.#turn?.write(NO_BYTES, true);
    if (failure && hasReplied) this.#host.onFailed(failure);
  }
}
