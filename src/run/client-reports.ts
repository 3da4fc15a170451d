import * as v from "valibot";
import { decodeUtf8 } from "../model/bytes.ts";
import { type ClientPolicy, type Clients, type Launch, OBSTACLES, type Obstacle } from "../model/client-policy.ts";
import type { Files, TemporaryFolder } from "../model/files.ts";
import { isWithin } from "../model/paths.ts";
import { RecordReader } from "../model/record-reader.ts";
import { rootsAt } from "../session/trust.ts";

const REPORT = v.object({
  connection: v.string(),
  tolerates: v.optional(v.picklist(["name", "issuer"])),
  isGuess: v.optional(v.boolean()),
  roots: v.optional(v.array(v.string())),
  obstacle: v.optional(v.picklist(OBSTACLES)),
  logins: v.optional(v.string()),
});

type Report = v.InferOutput<typeof REPORT>;

/** Nobody asks for the report on a connection that is left untouched, so the oldest are forgotten. */
const MOST_WAITING = 4096;

/** Reads what shims and the gate append to the file `clients`. They write before the handshake that it is about. */
export class ClientReports implements Clients {
  readonly launch: Launch;
  readonly obstacles = new Map<string, Obstacle>();
  readonly #files: Files;
  readonly #waiting = new Map<string, Report>();
  readonly #ownRoots = new Map<string, string>();
  #folder = "";
  #log: RecordReader | undefined;

  constructor(files: Files, launch: Launch) {
    this.#files = files;
    this.launch = launch;
  }

  open(folder: TemporaryFolder): void {
    this.#folder = folder.path;
    this.#log = new RecordReader(this.#files.follow(folder.write("clients", ""), { whenLarge: "replace" }), "\n");
  }

  close(): void {
    this.#log?.close();
    this.#log = undefined;
  }

  reportOn(connection: string): ClientPolicy | undefined {
    for (const line of this.#log?.texts() ?? []) this.#add(line);
    const report = this.#waiting.get(connection);
    if (!report) return undefined;
    this.#waiting.delete(connection);
    const { tolerates, isGuess, roots, obstacle, logins } = report;
    return { tolerates, isGuess, obstacle, logins, roots: roots?.map((path) => this.#rootsAt(path)).join("") };
  }

  hasLoaded(pid: number, library: string): boolean {
    try {
      return new RegExp(`/${library}[.-]`).test(decodeUtf8(this.#files.read(`/proc/${pid}/maps`)));
    } catch {
      // The process has ended, or is another user's.
      return false;
    }
  }

  /** The run's own files never change, and one of them holds all of the system's roots. */
  #rootsAt(path: string): string {
    const roots = this.#ownRoots.get(path) ?? rootsAt(this.#files, path);
    if (isWithin(this.#folder, path)) this.#ownRoots.set(path, roots);
    return roots;
  }

  /** The gate writes one line for each file that a client opens, so lines on one connection add up. */
  #add(line: string): void {
    const { success, output } = v.safeParse(v.pipe(v.string(), v.parseJson(), REPORT), line);
    if (!success) return;
    this.#waiting.set(output.connection, { ...output, ...this.#waiting.get(output.connection) });
    const [oldest] = this.#waiting.keys();
    if (oldest !== undefined && this.#waiting.size > MOST_WAITING) this.#waiting.delete(oldest);
  }
}
