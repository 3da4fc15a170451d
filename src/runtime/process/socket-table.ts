// The kernel's tables of sockets, as proc_net(5) describes them.
import { Buffer } from "node:buffer";
import fs from "node:fs";

export const LISTENING = "0A";
/** Less than any row, so that the kernel looks no further than the next one. */
const ONE_ROW_BYTES = 120;
const MANY_ROWS_BYTES = 64 * 1024;

export interface SocketRow {
  readonly localPort: number;
  readonly remotePort: number;
  readonly state: string;
  readonly inode: string;
}

/**
 * The kernel lists the listening sockets first, and then takes milliseconds to walk through a huge table for the others.
 * So the listeners are read one by one, and whoever stops among them is spared that walk.
 */
export function* socketRows(transport: "tcp" | "udp"): Generator<SocketRow> {
  for (const table of [transport, `${transport}6`]) {
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(`/proc/net/${table}`, "r");
      yield* rowsOf(descriptor);
    } catch {
      // The system has no IPv6, or we are out of descriptors.
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }
}

function* rowsOf(descriptor: number): Generator<SocketRow> {
  let [buffer, unfinished] = [Buffer.allocUnsafe(ONE_ROW_BYTES), ""];
  for (let size = fs.readSync(descriptor, buffer); size > 0; size = fs.readSync(descriptor, buffer)) {
    const lines = (unfinished + buffer.toString("latin1", 0, size)).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      const [number = "", local, remote, state = "", , , , , , inode = ""] = line.trim().split(/\s+/);
      // The heading has no number.
      if (!number.endsWith(":")) continue;
      if (state !== LISTENING && buffer.length < MANY_ROWS_BYTES) buffer = Buffer.allocUnsafe(MANY_ROWS_BYTES);
      yield { localPort: portIn(local), remotePort: portIn(remote), state, inode };
    }
  }
}

function portIn(address = ""): number {
  return Number.parseInt(address.slice(address.indexOf(":") + 1), 16);
}
