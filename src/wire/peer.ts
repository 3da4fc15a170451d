import { concatBytes } from "../model/bytes.ts";
import { CLOSED, type Failure, failureOf } from "../model/failure.ts";
import type { Connection } from "../model/network.ts";

/** A connection whose input can be waited for without being consumed, and whose failures are values. */
export class Peer {
  readonly connection: Connection;
  /** How the input ended. Bytes from before that may still be buffered. */
  ending: Failure | undefined;
  /** How many bytes have been taken and not put back, since the start or since this was set. */
  position = 0;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  #buffered: Uint8Array[] = [];
  #reading: Promise<void> | undefined;
  #lastWrite: Promise<void> = Promise.resolve();

  constructor(connection: Connection) {
    this.connection = connection;
    this.#reader = connection.readable.getReader();
    this.#writer = connection.writable.getWriter();
  }

  get hasInput(): boolean {
    return this.#buffered.length > 0;
  }

  /** Resolves once there is input to take, or it has ended. */
  ready(): Promise<void> {
    return this.hasInput ? Promise.resolve() : this.more();
  }

  /** Resolves once further input has been buffered, or it has ended. */
  more(): Promise<void> {
    if (this.ending) return Promise.resolve();
    this.#reading ??= this.#reader.read().then(
      ({ value }) => {
        this.#reading = undefined;
        if (value) this.#buffered.push(value);
        else this.ending ??= CLOSED;
      },
      (error: unknown) => {
        this.ending ??= failureOf(error);
      },
    );
    return this.#reading;
  }

  /** Resolves if the peer goes away without sending anything more. */
  left(): Promise<void> {
    return new Promise((resolve) => void this.more().then(() => this.ending && resolve()));
  }

  peek(): Uint8Array {
    return concatBytes(this.#buffered);
  }

  take(): Uint8Array {
    const bytes = this.peek();
    this.#buffered = [];
    this.position += bytes.length;
    return bytes;
  }

  unread(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#buffered.unshift(bytes);
    this.position -= bytes.length;
  }

  /** A failed write is not reported: the same failure ends the input, after the bytes that came before it. */
  write(bytes: Uint8Array): Promise<void> {
    if (bytes.length > 0) this.#lastWrite = this.#writer.write(bytes).catch(() => {});
    return this.#lastWrite;
  }

  /** Says that nothing more will be written, and leaves the input open. */
  endOutput(): Promise<void> {
    return this.#writer.close().catch(() => {});
  }

  /** Ends the connection the way another one ended. An orderly close waits for what was written. */
  end(like: Failure = CLOSED): void {
    if (like.reason === "closed" || like.reason === "protocol")
      void this.#lastWrite.then(() => this.connection.close());
    else this.connection.reset();
  }
}
