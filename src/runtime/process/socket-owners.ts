import fs from "node:fs";
import type { RunMembers, SocketOwners } from "../../model/processes.ts";
import { existsInProc } from "../deno-permissions.ts";
import { processTable } from "./process-table.ts";

const LISTENING = "0A";

interface SocketRow {
  readonly localPort: number;
  readonly remotePort: number;
  readonly state: string;
  readonly inode: string;
}

/** Only Linux says whose a socket is. */
export function socketOwners(): SocketOwners | undefined {
  if (!existsInProc("/proc/net/tcp")) return undefined;
  /** By inode. Finding a socket's process is far slower than finding the socket. */
  const listeners = new Map<string, boolean>();
  return {
    listener(port, members): "own" | "other" | undefined {
      const found = socketRows().filter((row) => row.state === LISTENING && row.localPort === port);
      for (const { inode } of found) if (!listeners.has(inode)) listeners.set(inode, isHeldBy(members, inode));
      if (found.length === 0) return undefined;
      return found.every(({ inode }) => listeners.get(inode)) ? "own" : "other";
    },
    isOwnClient: (from, to, members) =>
      socketRows().some((row) => row.localPort === from && row.remotePort === to && isHeldBy(members, row.inode)),
  };
}

function socketRows(): SocketRow[] {
  const lines = ["tcp", "tcp6"].flatMap((table) =>
    orEmpty(() => fs.readFileSync(`/proc/net/${table}`, "latin1")).split("\n"),
  );
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    const portAt = (index: number): number => Number.parseInt(fields[index]?.split(":")[1] ?? "", 16);
    return { localPort: portAt(1), remotePort: portAt(2), state: fields[3] ?? "", inode: fields[9] ?? "" };
  });
}

function isHeldBy({ pid, marker }: RunMembers, inode: string): boolean {
  const table = processTable();
  const began = Number(table.find((entry) => entry.pid === pid)?.started ?? 0);
  const younger = table.filter((entry) => Number(entry.started) >= began);
  const environmentOf = (id: number): string => orEmpty(() => fs.readFileSync(`/proc/${id}/environ`, "latin1"));
  const members = new Set(younger.filter((entry) => entry.pid === pid || environmentOf(entry.pid).includes(marker)));
  for (const member of members) {
    if (holds(member.pid, inode)) return true;
    for (const entry of younger) if (entry.parent === member.pid) members.add(entry);
  }
  return false;
}

function holds(pid: number, inode: string): boolean {
  const descriptors = orEmpty(() => fs.readdirSync(`/proc/${pid}/fd`).join(" ")).split(" ");
  return descriptors.some((fd) => orEmpty(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) === `socket:[${inode}]`);
}

/** Processes come and go while we look, and other users' are closed to us. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}
