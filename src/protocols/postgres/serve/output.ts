import type { Failure } from "../../../model/failure.ts";
import { BatchWriter } from "../../../wire/batch-writer.ts";
import type { Peer } from "../../../wire/peer.ts";
import { bytesOfAll, type Message } from "../../../wire/postgres/messages.ts";

/** The size of a server's own buffer. */
const HELD_BYTES = 8192;

/**
 * What goes to the program. Like a server, it holds answers until it is told to flush or its buffer is full. psycopg's
 * pipeline asks for other things if answers come sooner.
 */
export class Output {
  readonly #program: Peer;
  readonly #writer: BatchWriter;
  #held: Message[] = [];
  #heldSize = 0;
  #isEnded = false;

  constructor(program: Peer) {
    this.#program = program;
    this.#writer = new BatchWriter(program);
  }

  add(message: Message): void {
    this.#held.push(message);
    this.#heldSize += message.bytes.length;
  }

  flushIfFull(): void {
    if (this.#heldSize >= HELD_BYTES) this.flush();
  }

  /** `more` goes after what is held. */
  flush(more?: Uint8Array): void {
    const held = this.#held.splice(0);
    this.#heldSize = 0;
    if (this.#isEnded) return;
    this.#writer.write(bytesOfAll(held));
    if (more) this.#writer.write(more);
  }

  room(): Promise<void> {
    return this.#writer.room();
  }

  /** With `staysOpen`, the program can still send. */
  async end(like?: Failure, staysOpen = false): Promise<void> {
    this.flush();
    this.#isEnded = true;
    await this.#writer.flushed();
    if (staysOpen) await this.#program.endOutput();
    else this.#program.end(like);
  }
}
