import fs from "node:fs";
import { basename, dirname, isAbsolute, normalize } from "node:path";
import type { RunMembers, SocketOwner, SocketOwners } from "../../model/processes.ts";
import { existsInProc } from "../deno-permissions.ts";
import { processTable } from "./process-table.ts";
import { LISTENING, type SocketRow, socketRows } from "./socket-table.ts";

const UNCONNECTED = "01";
/** Such a server counts as connected once a client has connected to it. */
const DATAGRAM = "0002";
/** A row of /proc/net/unix with the flag that `listen` sets. */
const UNIX_LISTENER = /^\S+ \S+ \S+ 00010000 \S+ \S+ +(?<inode>\d+)/gm;
const TCP_LISTENER = new RegExp(String.raw`^ *\d+: \w+:(?<port>\w+) \S+ ${LISTENING}(?: +\S+){5} +(?<inode>\d+)`, "gm");
const BY_DESCRIPTOR = /^\/(?:proc\/(?:thread-)?self|dev\/fd)\//;

/** Only Linux says whose a socket is. */
export function socketOwners(): SocketOwners | undefined {
  if (!existsInProc("/proc/net/tcp")) return undefined;
  /** By inode: the run's descriptor for a socket, or undefined. Finding that is far slower than finding the socket. */
  const descriptors = new Map<string, string | undefined>();
  /** By address: the inodes of the run's own servers. */
  const ownServers = new Map<string, readonly string[]>();
  let fruitlessLook: string | undefined;

  // Reading the kernel's tables takes many milliseconds. So they are read again only once a server has closed its socket.
  function ownerOf(address: string, findInodes: () => Iterable<string>, members: RunMembers): SocketOwner {
    if (ownServers.get(address)?.every((inode) => standsFor(descriptors.get(inode), inode))) return "own";
    const inodes: string[] = [];
    for (const inode of findInodes()) {
      if (!descriptors.has(inode)) descriptors.set(inode, descriptorIn(members, inode));
      if (!descriptors.get(inode)) return "other";
      inodes.push(inode);
    }
    if (inodes.length === 0) return undefined;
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
      const owner = ownerOf(path, () => findUnixSockets(path, members), members);
      if (owner === "own" || path.startsWith("@")) return owner;
      // A socket that is mounted into a container has a file there, but no row.
      return fs.existsSync(path) ? "other" : undefined;
    },
    // This is asked for each connection. Most are IPv4, and stopping there spares the kernel a second walk over its sockets.
    isOwnClient(from, to, members): boolean {
      for (const { localPort, remotePort, inode } of socketRows("tcp"))
        if (localPort === from && remotePort === to && descriptorIn(members, inode)) return true;
      return false;
    },
    listening(pid): ReturnType<SocketOwners["listening"]> {
      const tcp = ["tcp", "tcp6"].flatMap((table) => listenersIn(table, TCP_LISTENER));
      const unix = listenersIn("unix", UNIX_LISTENER);
      // Going through the processes holds up the program's calls. One that held no listener is spared it until there are others.
      const look = `${pid} ${[...tcp, ...unix].map(({ inode }) => inode)}`;
      if (look === fruitlessLook) return { ports: [], hasUnixSocket: false };
      const [own, held] = [new Set(socketsOf(pid)), new Set([...processesOf({ pid })].flatMap(socketsOf))];
      const ports = tcp.flatMap(({ inode = "", port = "" }) => (held.has(inode) ? [Number.parseInt(port, 16)] : []));
      const hasUnixSocket = unix.some(({ inode = "" }) => own.has(inode));
      if (ports.length === 0 && !hasUnixSocket) fruitlessLook = look;
      return { ports, hasUnixSocket };
    },
  };
}

/** A pattern passes over the rows of a thousand connections far sooner than `socketRows` reads them. */
function listenersIn(table: string, row: RegExp): { readonly inode?: string; readonly port?: string }[] {
  const text = orEmpty(() => fs.readFileSync(`/proc/net/${table}`, "utf8"));
  return Array.from(text.matchAll(row), ({ groups = {} }) => groups);
}

/** Their inodes. */
function socketsOf(pid: number): string[] {
  return descriptorsOf(pid).flatMap(
    (path) => /^socket:\[(\d+)]$/.exec(orEmpty(() => fs.readlinkSync(path)))?.[1] ?? [],
  );
}

function* inodesOf(transport: "tcp" | "udp", isWanted: (row: SocketRow) => boolean): Generator<string> {
  for (const row of socketRows(transport)) if (isWanted(row)) yield row.inode;
}

/** Each network namespace has a table of its own, and a sandbox of the run may have its server in another. */
function findUnixSockets(path: string, members: RunMembers): string[] {
  const here = unixSocketsAt(path, "self");
  if (here.length > 0) return here;
  const networkOf = (pid: number | "self"): string => orEmpty(() => fs.readlinkSync(`/proc/${pid}/ns/net`));
  const networks = new Map([...processesOf(members)].map((pid) => [networkOf(pid), pid]));
  networks.delete(networkOf("self"));
  return [...networks.values()].flatMap((pid) => unixSocketsAt(path, pid));
}

/** The inodes of the sockets that are bound to a path, apart from those that a listener has accepted. */
function unixSocketsAt(path: string, seenBy: number | "self"): string[] {
  const table = orEmpty(() => fs.readFileSync(`/proc/${seenBy}/net/unix`, "utf8"));
  const rows = [...table.matchAll(/^\S+ \S+ \S+ \S+ (\S+) (\S+) +(\d+) (.+)$/gm)].filter(
    ([, type, state]) => state === UNCONNECTED || type === DATAGRAM,
  );
  const boundWhere = (isAt: (bound: string) => boolean): string[] =>
    rows.flatMap(([, , , inode = "", bound = ""]) => (isAt(bound) ? [inode] : []));
  if (path.startsWith("@")) return boundWhere((bound) => bound.replace(/@+$/, "") === path);
  const real = realPath(path);
  // We see no file where the program has mounts or a root of its own.
  if (!real) return boundWhere((bound) => bound === path || isEndOf(path, bound));
  // The table has each path as its server wrote it: through a link, or from the server's own folder or descriptor.
  const found = boundWhere((bound) => {
    if (bound.startsWith("@") || basename(bound) !== basename(real)) return false;
    if (BY_DESCRIPTOR.test(bound)) return true;
    return isAbsolute(bound) ? realPath(bound) === real : isEndOf(real, bound);
  });
  if (found.length > 0) return found;
  // Some servers, as ssh does, listen under a passing name and then rename the file. The table keeps the first name.
  return boundWhere((bound) => isAbsolute(bound) && realPath(dirname(bound)) === dirname(real) && !realPath(bound));
}

function isEndOf(path: string, relative: string): boolean {
  return !isAbsolute(relative) && path.endsWith(normalize(`/${relative}`));
}

function realPath(path: string): string {
  return orEmpty(() => fs.realpathSync(path));
}

/** The path in /proc of a descriptor by which a process of the run holds this socket. */
function descriptorIn(members: RunMembers, inode: string): string | undefined {
  for (const pid of processesOf(members)) {
    const found = descriptorsOf(pid).find((path) => standsFor(path, inode));
    if (found) return found;
  }
  return undefined;
}

function* processesOf({ pid, isAlone, marker, except }: Partial<RunMembers>): Generator<number> {
  const table = processTable();
  // Answers are remembered, so one that would take the run's own socket for someone else's mustn't be given.
  if (table.length === 0) throw new Error("can't list the processes: too many open files");
  const began = Number(table.find((entry) => entry.pid === pid)?.started ?? 0);
  const younger = table.filter((entry) => Number(entry.started) >= began);
  const environmentOf = (id: number): string => orEmpty(() => fs.readFileSync(`/proc/${id}/environ`, "latin1"));
  const members = new Set(
    younger.filter((entry) => entry.pid === pid || (marker && environmentOf(entry.pid).includes(marker))),
  );
  for (const member of members) {
    if (except && environmentOf(member.pid).includes(except)) continue;
    yield member.pid;
    if (isAlone && member.pid === pid) continue;
    for (const entry of younger) if (entry.parent === member.pid) members.add(entry);
  }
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
