import fs from "node:fs";
import { basename, isAbsolute, normalize } from "node:path";
import type { RunMembers, SocketOwner, SocketOwners } from "../../model/processes.ts";
import { existsInProc } from "../deno-permissions.ts";
import { processTable } from "./process-table.ts";

const LISTENING = "0A";
const UNCONNECTED = "01";

interface SocketRow {
  readonly localPort: number;
  readonly remotePort: number;
  readonly state: string;
  readonly inode: string;
}

/** Only Linux says whose a socket is. */
export function socketOwners(): SocketOwners | undefined {
  if (!existsInProc("/proc/net/tcp")) return undefined;
  /** By inode: the run's descriptor for a socket, or undefined. Finding that is far slower than finding the socket. */
  const descriptors = new Map<string, string | undefined>();
  /** By address: the inodes of the run's own servers. */
  const ownServers = new Map<string, readonly string[]>();

  // Reading the kernel's tables takes many milliseconds. So they are read again only once a server has closed its socket.
  function ownerOf(address: string, findInodes: () => string[], members: RunMembers): SocketOwner {
    if (ownServers.get(address)?.every((inode) => standsFor(descriptors.get(inode), inode))) return "own";
    const inodes = findInodes();
    if (inodes.length === 0) return undefined;
    for (const inode of inodes) if (!descriptors.has(inode)) descriptors.set(inode, descriptorIn(members, inode));
    if (!inodes.every((inode) => descriptors.get(inode))) return "other";
    ownServers.set(address, inodes);
    return "own";
  }

  return {
    listener: (port, members) =>
      ownerOf(
        `tcp ${port}`,
        () => inodesOf("tcp", (row) => row.state === LISTENING && row.localPort === port),
        members,
      ),
    udp: (port, members) => ownerOf(`udp ${port}`, () => inodesOf("udp", (row) => row.localPort === port), members),
    unix(path, members): SocketOwner {
      const owner = ownerOf(path, () => unixSocketsAt(path), members);
      if (owner === "own" || path.startsWith("@")) return owner;
      // A socket that is mounted into a container has a file there, but no row.
      return fs.existsSync(path) ? "other" : undefined;
    },
    isOwnClient: (from, to, members) =>
      inodesOf("tcp", (row) => row.localPort === from && row.remotePort === to).some((inode) =>
        descriptorIn(members, inode),
      ),
  };
}

function inodesOf(transport: "tcp" | "udp", isWanted: (row: SocketRow) => boolean): string[] {
  return socketRows(transport).flatMap((row) => (isWanted(row) ? [row.inode] : []));
}

/** The inodes of the sockets that are bound to a path, apart from those that a listener has accepted. */
function unixSocketsAt(path: string): string[] {
  const rows = orEmpty(() => fs.readFileSync("/proc/net/unix", "utf8")).matchAll(
    /^\S+ \S+ \S+ \S+ \S+ (\S+) +(\d+) (.+)$/gm,
  );
  const real = path.startsWith("@") ? path : orEmpty(() => fs.realpathSync(path));
  // The table has each path as its server wrote it, which may be through a link, or from the server's own folder.
  const isAt = (bound: string): boolean => {
    if (bound.startsWith("@")) return bound.replace(/@+$/, "") === path;
    if (basename(bound) !== basename(real)) return false;
    return isAbsolute(bound) ? orEmpty(() => fs.realpathSync(bound)) === real : real.endsWith(normalize(`/${bound}`));
  };
  return [...rows].flatMap(([, state, inode = "", bound = ""]) =>
    state === UNCONNECTED && isAt(bound) ? [inode] : [],
  );
}

function socketRows(transport: "tcp" | "udp"): SocketRow[] {
  const lines = [transport, `${transport}6`].flatMap((table) =>
    orEmpty(() => fs.readFileSync(`/proc/net/${table}`, "latin1")).split("\n"),
  );
  return lines.map((line) => {
    const fields = line.trim().split(/\s+/);
    const portAt = (index: number): number => Number.parseInt(fields[index]?.split(":")[1] ?? "", 16);
    return { localPort: portAt(1), remotePort: portAt(2), state: fields[3] ?? "", inode: fields[9] ?? "" };
  });
}

/** The path in /proc of a descriptor by which a process of the run holds this socket. */
function descriptorIn({ pid, marker }: RunMembers, inode: string): string | undefined {
  const table = processTable();
  const began = Number(table.find((entry) => entry.pid === pid)?.started ?? 0);
  const younger = table.filter((entry) => Number(entry.started) >= began);
  const environmentOf = (id: number): string => orEmpty(() => fs.readFileSync(`/proc/${id}/environ`, "latin1"));
  const members = new Set(younger.filter((entry) => entry.pid === pid || environmentOf(entry.pid).includes(marker)));
  for (const member of members) {
    const found = descriptorsOf(member.pid).find((path) => standsFor(path, inode));
    if (found) return found;
    for (const entry of younger) if (entry.parent === member.pid) members.add(entry);
  }
  return undefined;
}

function descriptorsOf(pid: number): string[] {
  const numbers = orEmpty(() => fs.readdirSync(`/proc/${pid}/fd`).join(" ")).split(" ");
  return numbers.map((number) => `/proc/${pid}/fd/${number}`);
}

function standsFor(descriptor: string | undefined, inode: string): boolean {
  return descriptor !== undefined && orEmpty(() => fs.readlinkSync(descriptor)) === `socket:[${inode}]`;
}

/** Processes come and go while we look, and other users' are closed to us. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}
