// Follows a run's processes by looking in /proc now and then. One that comes and goes between two looks is missed.
import { readdirSync, readFileSync } from "node:fs";
import { clearTimeout, setTimeout } from "node:timers";
import type { ProcessObserver, ProcessWatch, SeenProcess } from "../../model/processes.ts";
import { existsInProc } from "../deno-permissions.ts";
import { describeProcess, hasInEnvironment, type ProcessState, stateOf } from "./process-state.ts";

/** Processes come in bursts, so for a while after one has started we look often. */
const BURST_MS = 1000;
const BURST_PAUSE_MS = 20;
const QUIET_PAUSE_MS = 100;
/** Where looking is dear, as among thousands of processes, we pause for up to this long to keep within the share. */
const LONGEST_PAUSE_MS = 500;
const SHARE_OF_TIME = 0.01;
/** What looking may take before the share counts, since a run's start is where most of its processes begin. */
const ALLOWANCE_MS = 100;

interface Member {
  /** The last program that the process was seen to run. */
  image?: string;
  /** Set if the observer wants that program. */
  seen?: SeenProcess | undefined;
  /** When it was found, or last began another program. */
  changedAt?: number;
  readAt?: number;
}

/** Only Linux tells. Call it before the program starts: a process that exists already isn't the run's. */
export function watchProcesses(marker: string, observer: ProcessObserver): ProcessWatch | undefined {
  if (!existsInProc("/proc/self/stat")) return undefined;
  try {
    return new Watch(marker, observer);
  } catch {
    return undefined;
  }
}

class Watch implements ProcessWatch {
  readonly #marker: string;
  readonly #observer: ProcessObserver;
  readonly #members = new Map<number, Member>();
  #listed = new Set(listProcesses());
  #newestPid = "";
  #listAgain = false;
  #lastChange = performance.now();
  #lastLook = performance.now();
  #creditMs = ALLOWANCE_MS;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(marker: string, observer: ProcessObserver) {
    this.#marker = marker;
    this.#observer = observer;
    this.#lookAfter(QUIET_PAUSE_MS);
  }

  adopt(pid: number): void {
    if (!this.#members.has(pid)) this.#members.set(pid, {});
    this.#lookAfter(0);
  }

  stop(): void {
    clearTimeout(this.#timer);
    for (const [pid, { seen, image }] of this.#members) {
      if (seen) this.#observer.onSeen({ ...seen, hasEnded: stateOf(pid)?.image !== image });
    }
    this.#members.clear();
  }

  #lookAfter(pause: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#look(), pause);
    this.#timer.unref();
  }

  #look(): void {
    const began = performance.now();
    try {
      this.#findNewMembers();
      this.#updateMembers(began);
    } catch {
      // We may be out of descriptors for the moment. A warning isn't worth disturbing the run for.
    }
    const now = performance.now();
    this.#creditMs = Math.min(ALLOWANCE_MS, this.#creditMs + (now - this.#lastLook) * SHARE_OF_TIME) - (now - began);
    this.#lastLook = now;
    const usual = now - this.#lastChange < BURST_MS ? BURST_PAUSE_MS : QUIET_PAUSE_MS;
    this.#lookAfter(Math.min(LONGEST_PAUSE_MS, Math.max(usual, -this.#creditMs / SHARE_OF_TIME)));
  }

  #findNewMembers(): void {
    // The last word is the id that the kernel gave out last. As long as it stays, there is no new process to list.
    const newestPid = readFileSync("/proc/loadavg", "utf8").split(" ").at(-1) ?? "";
    const hasChanged = newestPid !== this.#newestPid;
    if (!hasChanged && !this.#listAgain) return;
    // A process gets its id a moment before it is listed.
    this.#listAgain = hasChanged;
    this.#newestPid = newestPid;
    const [before, listed] = [this.#listed, listProcesses()];
    this.#listed = new Set(listed);
    // The list is in the order of ids, so a parent nearly always comes before its child.
    for (const pid of listed) {
      if (before.has(pid) || this.#members.has(pid)) continue;
      const parent = stateOf(pid)?.parent;
      // The marker finds a process whose parent has already ended.
      if (parent !== undefined && (this.#members.has(parent) || hasInEnvironment(pid, this.#marker))) {
        this.#members.set(pid, {});
        this.#lastChange = performance.now();
      }
    }
  }

  #updateMembers(now: number): void {
    for (const [pid, member] of this.#members) {
      // A process that has run one program for a while seldom starts another, and there may be hundreds of them.
      const { changedAt = now, readAt = 0 } = member;
      if (now - changedAt > BURST_MS && now - readAt < LONGEST_PAUSE_MS) continue;
      Object.assign(member, { changedAt, readAt: now });
      this.#update(pid, member, stateOf(pid));
    }
  }

  #update(pid: number, member: Member, state: ProcessState | undefined): void {
    if (member.seen && state?.image !== member.image) {
      this.#observer.onSeen({ ...member.seen, hasEnded: true });
      member.seen = undefined;
    }
    if (!state) this.#members.delete(pid);
    else if (state.image !== undefined && state.image !== member.image) {
      const seen = describeProcess(pid, state, this.#observer.wants);
      // If it went on to another program while we read, the pieces may not belong together.
      if (stateOf(pid)?.image !== state.image) return;
      [member.image, member.seen] = [state.image, seen];
      this.#lastChange = member.changedAt = performance.now();
    } else if (member.seen) member.seen = { ...member.seen, busyMs: state.busyMs };
  }
}

function listProcesses(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}
