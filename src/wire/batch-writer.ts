import { concatBytes } from "../model/bytes.ts";
import type { Peer } from "./peer.ts";

const ROOM_BYTES = 64 * 1024;

/** Writes to a peer at once if it is idle, and joins whatever is written while it is busy. */
export class BatchWriter {
  readonly #peer: Pick<Peer, "write">;
  #waiting: Uint8Array[] = [];
  #waitingSize = 0;
  #writing: Promise<void> | undefined;

  constructor(peer: Pick<Peer, "write">) {
    this.#peer = peer;
  }

  write(bytes: Uint8Array): void {
    if (bytes.length === 0) return;
    this.#waiting.push(bytes);
    this.#waitingSize += bytes.length;
    this.#writing ??= this.#writeAll();
  }

  /** Resolves when there is room for more. */
  async room(): Promise<void> {
    if (this.#waitingSize >= ROOM_BYTES) await this.#writing;
  }

  /** Resolves when the peer has been given everything. */
  async flushed(): Promise<void> {
    await this.#writing;
  }

  async #writeAll(): Promise<void> {
    do {
      const bytes = concatBytes(this.#waiting);
      this.#waiting = [];
      this.#waitingSize = 0;
      await this.#peer.write(bytes);
    } while (this.#waiting.length > 0);
    this.#writing = undefined;
  }
}
