/** @import { Batch, KeptPlace, Place, Run, Value } from "./types.d.ts" */
const { readFileSync } = require("node:fs");
const { differsByTiming, isEditOf } = require("./match-places.cjs");
const { fragmentsOf } = require("./source-text.cjs");
const { Tape } = require("./tape.cjs");

/**
 * One key's values. `shortcuts` holds the unchecked reads that followed, by how many of the key's own came before them.
 * @typedef {{ runs: Run[], count: number, shortcuts: Map<number, Run[]>, isTaken?: boolean }} Track
 * @typedef {{ tape: InstanceType<typeof Tape>, shortcuts: Track["shortcuts"], isApproximate: boolean }} Playback
 */

/** The values that one process was given when it was recorded. */
class Recording {
  /** @type {Map<string, KeptPlace>} */
  #places = new Map();
  /** @type {Map<string, Map<string, Track>>} By place, then lane. */
  #tracks = new Map();
  /** @type {Map<string, Set<string>>} */
  #files = new Map();
  /** @type {Set<string>} */
  #lines = new Set();
  /** @type {Map<string, { edited: string[], awaited: string[] }>} */
  #relatives = new Map();
  /** @type {Map<string, boolean>} */
  #edited = new Map();

  /** @param {string} path */
  constructor(path) {
    for (const line of readFileSync(path, "utf8").split("\n")) if (line) this.#add(JSON.parse(line));
  }

  /**
   * @param {Partial<Batch>} batch
   * @returns {void}
   */
  #add({ places = {}, files = {}, values = [] }) {
    for (const [id, place] of Object.entries(places)) {
      this.#places.set(id, place);
      this.#tracks.set(id, new Map());
      for (const { hash } of place.frames) this.#lines.add(hash);
    }
    for (const [name, hashes] of Object.entries(files)) {
      this.#files.set(name, new Set([...(this.#files.get(name) ?? []), ...hashes.split(" ")]));
    }
    for (const [place, lane, runs, isShortcut] of values) {
      const lanes = this.#tracks.get(place);
      /** @type {Track} */
      const track = lanes?.get(lane) ?? { runs: [], count: 0, shortcuts: new Map() };
      lanes?.set(lane, track);
      if (isShortcut) track.shortcuts.set(track.count, [...(track.shortcuts.get(track.count) ?? []), ...runs]);
      for (const run of isShortcut ? [] : runs) {
        track.runs.push(run);
        track.count += typeof run === "object" ? run[1] : 1;
      }
    }
  }

  /**
   * Each playback has a tape of its own, so an approximate match uses up nothing that an exact one wants.
   * @param {Place} place
   * @param {string} lane
   * @returns {Playback | undefined}
   */
  play(place, lane) {
    const exact = this.#tracks.get(place.id)?.get(lane);
    const track = exact ?? this.#nearest(place, lane);
    if (!track) return undefined;
    track.isTaken = true;
    return { tape: new Tape(track.runs), shortcuts: track.shortcuts, isApproximate: !exact };
  }

  /**
   * @param {Place} place
   * @param {string} lane
   * @returns {Track | undefined} Only if there is just one.
   */
  #nearest(place, lane) {
    const { edited, awaited } = this.#relativesOf(place);
    let tracks = edited.flatMap((id) => this.#tracks.get(id)?.get(lane) ?? []);
    if (tracks.length === 0) tracks = awaited.flatMap((id) => [...(this.#tracks.get(id)?.values() ?? [])]);
    return tracks.length === 1 && !tracks[0]?.isTaken ? tracks[0] : undefined;
  }

  /**
   * @param {Place} place
   * @returns {{ edited: string[], awaited: string[] }} The recorded places that it may stand for.
   */
  #relativesOf(place) {
    /** @type {(test: (old: KeptPlace) => boolean) => string[]} */
    const where = (test) => [...this.#places].filter(([, old]) => test(old)).map(([id]) => id);
    const relatives = this.#relatives.get(place.id) ?? {
      edited: this.#places.has(place.id) ? [] : where((old) => isEditOf(place, old, this.#lines)),
      awaited: place.frames[0]?.isAsync === false ? where((old) => differsByTiming(place.kept, old)) : [],
    };
    this.#relatives.set(place.id, relatives);
    return relatives;
  }

  /**
   * @param {string} source
   * @returns {Value | undefined}
   */
  firstValueOf(source) {
    const [id = ""] = [...this.#places].find(([, place]) => place.source === source) ?? [];
    const [track] = this.#tracks.get(id)?.values() ?? [];
    return track && new Tape(track.runs).next();
  }

  /**
   * @param {Place} place A hot loop.
   * @returns {boolean} Whether its files have lines that they didn't have.
   */
  hasNewLinesAround({ id, frames, kept }) {
    const isEdited =
      this.#edited.get(id) ??
      frames.some(({ file }, index) =>
        fragmentsOf(file).some(({ hash }) => this.#isNew(kept.frames[index]?.file, hash)),
      );
    this.#edited.set(id, isEdited);
    return isEdited;
  }

  /**
   * @param {Place} place
   * @returns {boolean} Whether it is on a line that was added to a file with a hot loop.
   */
  isOnNewLine({ kept }) {
    return kept.frames.some(({ file, hash }) => this.#isNew(file, hash));
  }

  /**
   * @param {string | undefined} file
   * @param {string} hash
   * @returns {boolean}
   */
  #isNew(file, hash) {
    return this.#files.get(file ?? "")?.has(hash.slice(2, 7)) === false;
  }
}

module.exports = { Recording };
