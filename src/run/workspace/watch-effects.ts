import { type EffectWatch, FILE_CLOCK_LAG_MS } from "../../model/effects.ts";
import { messageOf } from "../../model/errors.ts";
import type { TemporaryFolder } from "../../model/files.ts";
import type { SessionLog } from "../../session/session-log.ts";
import { EffectReader, type FoundEffect } from "../../workspace/effects/effect-reader.ts";
import { type Difference, TreeState, type WatchedTree } from "../../workspace/effects/tree-state.ts";
import type { Tools } from "../../workspace/tools.ts";
import { OwnWrites } from "./own-writes.ts";

/** One look: when the one before it was, and its own time in the run and by the calendar. */
interface Moment {
  readonly since: number;
  readonly now: number;
  readonly date: number;
}

/**
 * Keeps what calls change in the workspace. The files are looked at as a call begins and as it answers. What has changed
 * while any such call was under way is a call's doing, unless the program says that it was its own.
 */
export class WorkspaceWatch implements EffectWatch {
  readonly #tools: Tools;
  readonly #log: SessionLog;
  readonly #states: readonly TreeState[];
  readonly #reader: EffectReader;
  /** The calls that are under way, oldest first. */
  readonly #open = new Set<number>();
  readonly #ownWrites: OwnWrites;
  /** Resolves when all that has been seen so far is in the log. */
  #logged = Promise.resolve();
  #lastLook = 0;

  constructor(
    tools: Tools,
    trees: readonly WatchedTree[],
    log: SessionLog,
    folder: TemporaryFolder,
    keepsKeys: boolean,
  ) {
    this.#tools = tools;
    this.#log = log;
    this.#states = trees.map((tree) => new TreeState(tools, tree));
    this.#reader = new EffectReader(tools, keepsKeys);
    this.#ownWrites = new OwnWrites(tools, folder);
  }

  begin(seq: number): void {
    this.#look([...this.#open].at(-1));
    this.#open.add(seq);
  }

  look(seq: number, isLast: boolean): Promise<void> {
    if (this.#open.has(seq)) this.#look(seq);
    if (isLast) this.#open.delete(seq);
    return this.#logged;
  }

  /** Call once the program has ended. */
  async close(): Promise<void> {
    if (this.#open.size > 0) this.#look([...this.#open].at(-1));
    this.#open.clear();
    this.#ownWrites.close();
    await this.#logged;
  }

  /** With no call, the changes are only remembered. */
  #look(seq: number | undefined): void {
    const warn = (error: unknown): void =>
      this.#tools.onWarning(`what a kept command changed in the workspace isn't kept: ${messageOf(error)}`);
    try {
      const looks = this.#states.map((state) => ({ state, differences: state.look() }));
      const own = this.#ownWrites.take();
      const moment = { since: this.#lastLook, now: this.#log.now(), date: Date.now() };
      this.#lastLook = moment.now;
      const uncertain = own.hadOtherCommands || undefined;
      for (const { state, differences } of looks) {
        const credited = new Set(
          seq === undefined ? [] : differences.filter(({ path }) => !own.includes(state.tree, path)),
        );
        for (const difference of differences) if (!credited.has(difference)) this.#reader.remember(state, difference);
        if (seq === undefined || credited.size === 0) continue;
        const finish = this.#reader.read(state, [...credited]);
        const timeOf = uncertain ? (): number => moment.now : dating(differences, moment);
        const keep = (found: readonly FoundEffect[]): void =>
          this.#log.addEffects(found.map((one) => ({ ...one, kind: "effect", time: timeOf(one), seq, uncertain })));
        this.#logged = this.#logged.then(finish).then(keep).catch(warn);
      }
    } catch (error) {
      warn(error);
    }
  }
}

/** Gives a change its time in the run. A server may have made it long before the look, and the program may have read it since. */
function dating(differences: readonly Difference[], { since, now, date }: Moment): (effect: FoundEffect) => number {
  // A deletion shows in the time of its folder.
  const latest = differences.reduce((most, { after }) => Math.max(most, after?.status.changed ?? 0), 0);
  const dependOnOrder = differences.some(
    ({ before, after }) => before && after && before.status.type !== after.status.type,
  );
  return ({ changed }) => {
    const made = dependOnOrder ? latest : (changed ?? latest);
    // Some file systems keep only whole seconds.
    if (made % 1000 === 0) return now;
    return Math.min(now, Math.max(since + FILE_CLOCK_LAG_MS, now - (date - made) + FILE_CLOCK_LAG_MS));
  };
}
