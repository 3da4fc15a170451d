import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { CallRole } from "../../model/scope.ts";
import { isRoutine } from "../../protocols/protocols.ts";
import type { CapturedCall } from "./captured-call.ts";
import type { Opening } from "./followed-scope.ts";
import { StartUp } from "./start-up.ts";

export interface SpareCall {
  readonly call: CapturedCall;
  readonly role: CallRole;
}

/** What a request or job needs from before its time, in order to replay alone. */
export interface Background {
  readonly calls: readonly SpareCall[];
  readonly values: readonly Uint8Array[];
  /** The first start-up call that is missing. */
  readonly lacks: string | undefined;
  /** How many requests or jobs its process had begun. */
  readonly earlier: number;
}

interface ProcessWork {
  /** Only a server's worker process has a start-up of its own, beside the program's. */
  readonly startUp: StartUp | undefined;
  /** Its latest calls outside any job, oldest first. */
  leadIn: CapturedCall[];
  begun: number;
  runsJobs: boolean;
}

const MOST_PROCESSES = 1024;
const LEAD_IN_CALLS = 16;
const LARGEST_LEAD_IN = 1024 * 1024;
const MOST_ROUTINE_CALLS = 128;
const LARGEST_ROUTINE_CALL = 64 * 1024;
/** These lines of the values log hold for the whole program, whenever they come. */
const LASTING_VALUES = /^\{"process":"[a-z]+sources"|^\{"process":"commandsearches".*"count":0,|^\{"note":"entropy"/;

/** Remembers, within bounds, what a program has done outside its requests and jobs. */
export class EarlierWork {
  readonly lastingValues: Uint8Array[] = [];
  readonly #startUp = new StartUp();
  /** The least recently used first. */
  readonly #processes = new Map<string, ProcessWork>();
  /** By endpoint and key. A request finds its connections open and their statements prepared, but its replay won't. */
  readonly #routine = new Map<string, { readonly endpoint: string | undefined; readonly call: CapturedCall }>();

  addProcess(id: string, isWorker: boolean): ProcessWork {
    const work = { startUp: isWorker ? new StartUp() : undefined, leadIn: [], begun: 0, runsJobs: false };
    if (this.#processes.size >= MOST_PROCESSES) {
      const all = [...this.#processes];
      const [forgotten = ""] = all.find(([, { begun, startUp }]) => begun === 0 && !startUp) ?? all[0] ?? [];
      this.#processes.delete(forgotten);
    }
    this.#processes.set(id, work);
    return work;
  }

  /** A server may replace its workers every few requests, and each has a start-up of its own. */
  removeProcess(id: string): void {
    this.#processes.delete(id);
  }

  isProcess(id: string | undefined): boolean {
    return id !== undefined && this.#processes.has(id);
  }

  /** Whether its calls between jobs are expected, and kept with the next job. */
  runsJobs(id: string | undefined): boolean {
    return this.#processes.get(id ?? "")?.runsJobs ?? false;
  }

  /** The start-up that this owner's calls are part of, unless that is over. */
  startUpOf(owner: string | undefined): StartUp | undefined {
    const startUp = this.#processes.get(owner ?? "")?.startUp ?? this.#startUp;
    return startUp.isOver ? undefined : startUp;
  }

  /** For redacted lines of the values log. */
  addValues(lines: Uint8Array): void {
    const all = decodeUtf8(lines).split(/(?<=\n)/);
    const some = (isLasting: boolean): Uint8Array =>
      encodeUtf8(all.filter((line) => LASTING_VALUES.test(line) === isLasting).join(""));
    const lasting = some(true);
    if (lasting.length > 0) this.lastingValues.push(lasting);
    if (!this.#startUp.isOver && lasting.length < lines.length) this.#startUp.addValues(some(false));
  }

  /** Keeps a finished call if it is routine, and returns whether it is. */
  offer(call: CapturedCall): boolean {
    if (!call.isWhole || !call.mayBeRoutine || !isRoutine(call.call())) return false;
    if (call.size > LARGEST_ROUTINE_CALL) return true;
    this.#routine.delete(call.key);
    this.#routine.set(call.key, { endpoint: call.endpoint, call });
    const [oldest = ""] = this.#routine.keys();
    if (this.#routine.size > MOST_ROUTINE_CALLS) this.#routine.delete(oldest);
    return true;
  }

  routineCallsTo(endpoints: ReadonlySet<string | undefined>): CapturedCall[] {
    return [...this.#routine.values()].flatMap(({ endpoint, call }) => (endpoints.has(endpoint) ? [call] : []));
  }

  /** For a finished call outside any scope. Of those that ask the same, such as a queue's polls, the latest stays. */
  addLeadIn(owner: string | undefined, call: CapturedCall): void {
    const work = this.#processes.get(owner ?? "");
    if (!work || call.size > LARGEST_LEAD_IN) return;
    work.leadIn = [...work.leadIn.filter(({ key }) => key !== call.key), call].slice(-LEAD_IN_CALLS);
  }

  /** A request, a job or a WebSocket begins, which ends the start-up. */
  begin({ kind, process }: Pick<Opening, "kind" | "process">): Background {
    const work = this.#processes.get(process) ?? this.addProcess(process, false);
    this.#processes.delete(process);
    this.#processes.set(process, work);
    const startUps = [this.#startUp, work.startUp ?? []].flat();
    for (const startUp of startUps) startUp.isOver = true;
    work.runsJobs ||= kind === "job";
    // A worker may answer a health check between fetching a job and beginning it.
    const leadIn = kind === "job" ? work.leadIn.splice(0) : [];
    // The start-up ended with the call that fetched the first job. This job's own takes its place.
    const asked = new Set(leadIn.map(({ key }) => key));
    const before = startUps.flatMap(({ calls }) => calls).filter((call) => asked.size === 0 || !asked.has(call.key));
    return {
      calls: [
        ...before.map((call): SpareCall => ({ call, role: "start-up" })),
        ...leadIn.map((call): SpareCall => ({ call, role: "lead-in" })),
      ],
      values: startUps.flatMap(({ values }) => values),
      lacks: startUps.find(({ lacks }) => lacks)?.lacks,
      earlier: work.begun++,
    };
  }
}
