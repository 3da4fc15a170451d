/** @import { CallChain, WorkerLoop } from "./types.d.ts" */

/** Each job has keys of its own, which a worker that never ends can't afford. */
const MOST_JOBS = 50_000;

/** @typedef {{ count: number, inHand: Map<string, { job: number, turn: number }> }} Team The workers of one loop. */

/**
 * Workers that share a list get other jobs in every run, so a job's values must not be kept under its worker. Nothing
 * tells us when a job is taken. But jobs leave the list in order, and so they come to the loop's first read in order too,
 * unless they wait for something before it. That read therefore gives each job its number, and its lane.
 */
class Jobs {
  /** @type {Map<WorkerLoop, { opening?: string, teams: Map<string, Team> }>} Teams are by the lane that started them. */
  #loops = new Map();

  /**
   * @param {CallChain} chain
   * @param {string | undefined} place The read's, if it is one that each job makes as often in every run.
   * @param {number} turn Of the event loop.
   * @returns {string | undefined} Nothing outside a job.
   */
  laneOf({ worker }, place, turn) {
    if (!worker) return undefined;
    const { loop, outerLane, index, innerLane } = worker;
    const known = this.#loops.get(loop) ?? { opening: undefined, teams: new Map() };
    this.#loops.set(loop, known);
    known.opening ??= place;
    if (!index) {
      // Workers are being started, and aren't awaited yet. Each gets the same first job in every run.
      known.teams.get(outerLane)?.inHand.clear();
      return undefined;
    }
    /** @type {Team} */
    const team = known.teams.get(outerLane) ?? { count: 0, inHand: new Map() };
    known.teams.set(outerLane, team);
    if (place && place === known.opening && team.inHand.get(index)?.turn !== turn) {
      team.inHand.set(index, { job: team.count++, turn });
    }
    const job = team.inHand.get(index)?.job;
    return job !== undefined && job < MOST_JOBS ? `${outerLane}/job ${job}${innerLane}` : undefined;
  }
}

module.exports = { Jobs };
