/** @import { CallChain, Place, Process, Read, Source, Value } from "./types.d.ts" */
/** @import { Playback } from "./recording.cjs" */
const { callChain } = require("./call-chain.cjs");
const { hash } = require("./hash.cjs");
const { Jobs } = require("./jobs.cjs");
const { LogWriter } = require("./log-writer.cjs");
const { Notes } = require("./notes.cjs");
const { OwnCode } = require("./own-code.cjs");
const { placeOf } = require("./place-of.cjs");
const { Recording } = require("./recording.cjs");
const { drawSeed, seededRandom } = require("./seeded-random.cjs");
const { Tape } = require("./tape.cjs");
const { Timelines } = require("./timelines.cjs");

/**
 * Finding where a read was made means taking a stack trace, which is too slow for a hot loop. So once one key has been
 * read this often in one turn of the event loop, each further read starts a shortcut: the source's next
 * `SHORTCUT_READS` reads are filed under that key without a look at the stack.
 */
const HOT = 256;
const SHORTCUT_READS = 512;

const { nextTick } = process;

/**
 * @typedef {object} Key
 * @property {Place} place
 * @property {string} lane
 * @property {Playback} [playback]
 * @property {number} count
 * @property {number} turn When it was last read.
 * @property {number} countInTurn
 * @property {string} [ownSeed] For the random numbers that weren't recorded.
 * @property {Map<Value, () => number>} [generators] By seed.
 *
 * @typedef {object} Shortcut The next reads of a source, whoever makes them, which are filed under a hot key.
 * @property {Key} key
 * @property {Playback["tape"]} [tape]
 * @property {number} left
 * @property {boolean} [isChecked] The source was edited, so reads on new lines must be told apart.
 */

/** Gives each read its value. */
class Keeper {
  #process;
  /** @type {InstanceType<typeof Notes>} */
  #notes;
  /** @type {InstanceType<typeof OwnCode>} */
  #ownCode;
  #timelines;
  #writer;
  #recording;
  #entry;
  /** @type {Map<string, Key>} */
  #keys = new Map();
  /** @type {Map<Source, Shortcut>} */
  #shortcuts = new Map();
  #jobs = new Jobs();
  #turn = 0;
  #isInTurn = false;

  /**
   * @param {Process} own
   * @param {Read} [entry] The function through which every read comes.
   * @param {Keeper} [outer] One to share notes with, and decisions on the user's own code.
   */
  constructor(own, entry, outer) {
    this.#entry = entry;
    this.#process = own;
    this.#ownCode = outer ? outer.#ownCode : new OwnCode(own);
    this.#notes = outer ? outer.#notes : new Notes(own);
    this.#timelines = new Timelines(own.settings, ({ name }) => this.#recording?.firstValueOf(name));
    this.#writer = own.mode === "replay" ? undefined : new LogWriter(own);
    this.#recording = own.recordedId ? new Recording(`${own.settings.recorded}/${own.recordedId}.jsonl`) : undefined;
  }

  /**
   * @template {Value} T
   * @param {Source<T>} source
   * @returns {T}
   */
  read(source) {
    const shortcut = this.#shortcuts.get(source);
    return /** @type {T} */ ((shortcut && this.#readInShortcut(source, shortcut)) ?? this.#readByKey(source));
  }

  /**
   * For a name that a call comes up with only later. Calls can end in any order, so each gets a key of its own.
   * @param {string} source
   * @returns {Key | undefined} Nothing if the runtime made the call for itself.
   */
  reserve(source) {
    const chain = callChain(this.#ownCode);
    if (!chain) return undefined;
    const place = placeOf(source, chain);
    const calls = this.#keyOf(place, chain, "tempfile");
    const lane = `${calls.lane}#${calls.count++}`;
    return { place, lane, playback: this.#recording?.play(place, lane), count: 0, turn: -1, countInTurn: 0 };
  }

  /**
   * @param {Key} key From `reserve`.
   * @param {string} real
   * @param {(recorded: string) => boolean} adopt False if the recorded name can't be had.
   * @returns {string}
   */
  settle(key, real, adopt) {
    const recorded = key.playback?.tape.next();
    const name = recorded !== undefined && adopt(String(recorded)) ? String(recorded) : real;
    if (recorded === undefined) {
      if (this.#process.mode === "replay") this.#notes.read("unrecorded", "tempfile", key.place);
    } else if (name !== recorded) {
      this.#notes.read("taken", "tempfile", key.place);
    } else if (key.playback?.isApproximate || this.#process.isApproximate) {
      this.#notes.read("approximate", "tempfile", key.place);
    }
    this.#writer?.add(key, name, false);
    this.#writer?.flush();
    return name;
  }

  /** @returns {void} */
  noteEntropy() {
    this.#notes.entropy(this.#ownCode);
  }

  /** @returns {void} */
  flush() {
    this.#writer?.flush();
  }

  /** @returns {string} The CODEINSTANCES_PARENT of the child that is being started. */
  nameChild() {
    // The child may make a call while this process is blocked.
    this.#writer?.flush();
    const chain = callChain(this.#ownCode, true) ?? { lane: "", library: "", frames: [] };
    const key = this.#keyOf(placeOf("child", chain), chain, "process");
    return hash([this.#process.id, key.lane, key.place.id, key.count++].join("\0"));
  }

  /**
   * @param {Source} source
   * @returns {Value}
   */
  #readByKey(source) {
    const chain = callChain(this.#ownCode, false, this.#entry);
    if (!chain || (chain.library && source.kind === "duration")) return source.real();
    const key = this.#keyOf(placeOf(source.name, chain), chain, source.kind);
    key.count++;
    key.countInTurn = key.turn === this.#turn ? key.countInTurn + 1 : 1;
    key.turn = this.#turn;

    const recorded = key.playback?.tape.next();
    if (recorded === undefined) {
      if (this.#process.mode === "replay") this.#notes.read("unrecorded", source.kind, key.place);
    } else if (key.playback?.isApproximate || this.#process.isApproximate) {
      this.#notes.read("approximate", source.kind, key.place);
    }
    this.#startShortcut(source, key, recorded !== undefined);
    return this.#give(source, key, recorded, false);
  }

  /**
   * @param {Source} source
   * @param {Key} key
   * @param {boolean} wasRecorded
   * @returns {void}
   */
  #startShortcut(source, key, wasRecorded) {
    if (this.#shortcuts.has(source) || source.kind === "uuid" || source.kind === "entropy") return;
    const runs = key.playback?.shortcuts.get(key.count);
    if (runs) {
      const isChecked = this.#recording?.hasNewLinesAround(key.place);
      this.#shortcuts.set(source, { key, tape: new Tape(runs), left: Number.POSITIVE_INFINITY, isChecked });
    } else if (!wasRecorded && key.countInTurn >= HOT) {
      // Recorded reads may follow the loop, and mustn't be taken for a part of it.
      if (!this.#recording || this.#process.mode === "fork") this.#shortcuts.set(source, { key, left: SHORTCUT_READS });
    }
  }

  /**
   * @param {Source} source
   * @param {Shortcut} shortcut
   * @returns {Value | undefined} Nothing if the read isn't a part of it.
   */
  #readInShortcut(source, shortcut) {
    if (shortcut.isChecked) {
      const chain = callChain(this.#ownCode, false, this.#entry);
      const place = chain && placeOf(source.name, chain);
      if (place && place.id !== shortcut.key.place.id && this.#recording?.isOnNewLine(place)) {
        // To a fork's own replay the line isn't new, so there it is a part of the shortcut.
        return this.#writer && this.#give(source, shortcut.key, undefined, true);
      }
    }
    const recorded = shortcut.tape?.next();
    if (shortcut.tape ? recorded !== undefined : shortcut.left-- > 0)
      return this.#give(source, shortcut.key, recorded, true);
    this.#shortcuts.delete(source);
    return undefined;
  }

  /**
   * @param {Source} source
   * @param {Key} key
   * @param {Value | undefined} recorded
   * @param {boolean} inShortcut
   * @returns {Value}
   */
  #give(source, key, recorded, inShortcut) {
    if (recorded !== undefined) this.#timelines.pass(source, recorded);
    const value = recorded ?? this.#fresh(source, key);
    this.#writer?.add(key, value, inShortcut);
    if (source.kind !== "random") return value;
    key.generators ??= new Map();
    const known = key.generators.get(value);
    const generator = known ?? seededRandom(String(value));
    if (!known) key.generators.set(value, generator);
    return generator();
  }

  /**
   * @param {Source} source
   * @param {Key} key
   * @returns {Value} For a random number, its generator's seed.
   */
  #fresh(source, key) {
    if (source.kind === "random") {
      key.ownSeed ??= drawSeed();
      return key.ownSeed;
    }
    const { mode } = this.#process;
    // A real duration clock has another origin than the recorded one, so it goes on in a fork too.
    const isReal = mode === "record" || (mode === "fork" && source.kind !== "duration");
    return isReal ? source.real() : this.#timelines.goOn(source);
  }

  /**
   * @param {Place} place
   * @param {CallChain} chain
   * @param {Source["kind"]} kind
   * @returns {Key}
   */
  #keyOf(place, chain, kind) {
    this.#enterTurn();
    // Libraries read clocks and draw jitter more or less often in every run, so those reads can't number the jobs.
    const isSteady = !chain.library || kind === "uuid";
    const job = this.#jobs.laneOf(chain, isSteady ? place.id : undefined, this.#turn);
    const lane = job ?? chain.lane;
    const name = place.id + lane;
    let key = this.#keys.get(name);
    if (!key) {
      key = { place, lane, playback: this.#recording?.play(place, lane), count: 0, turn: -1, countInTurn: 0 };
      this.#keys.set(name, key);
      if (job && isSteady && key.playback) this.#notes.read("by-order", kind, place);
    }
    return key;
  }

  /** @returns {void} */
  #enterTurn() {
    if (this.#isInTurn) return;
    this.#isInTurn = true;
    nextTick(() => {
      this.#isInTurn = false;
      this.#turn++;
      this.#shortcuts.clear();
      this.#writer?.flush();
    });
  }
}

module.exports = { Keeper };
