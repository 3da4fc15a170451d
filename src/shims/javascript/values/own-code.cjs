/** @import { Process, SourceFile } from "./types.d.ts" */
const { existsSync, readFileSync } = require("node:fs");
const { basename } = require("node:path");
const { claim, isClaimed } = require("./claims.cjs");
const { hash } = require("./hash.cjs");
const { describeFile, startedPackage } = require("./packages.cjs");

/** The list of source files is logged under this id, as if it were a process. The first release kept none. */
const SOURCES = "javascriptsources";
const OWN_PACKAGES_VARIABLE = "CODEINSTANCES_OWN_PACKAGES";
const USER = "user";

/** @typedef {{ package: string, file: string, text: string, owner: string }} Decision */

/**
 * Decides whether a file is the user's own or a library's. Keys are made from the user's own lines, so a replay must
 * decide as its recording did, wherever the file lies now. The recording therefore logs each decision, with the file's
 * package and a hash of its text.
 */
class OwnCode {
  #process;
  /** @type {Decision[]} */
  #recorded = [];
  isFirstRelease;
  /** @type {Map<string, string>} */
  known = new Map();
  /** @type {string[] | undefined} */
  #firstReleasesLogs;

  /** @param {Process} own */
  constructor(own) {
    this.#process = own;
    const { recorded } = own.settings;
    const list = `${recorded}/${SOURCES}.jsonl`;
    this.isFirstRelease = recorded !== undefined && !existsSync(list);
    if (recorded && !this.isFirstRelease) this.#recorded = readLines(list);
  }

  /**
   * @param {string} name A file's path or URL, as a stack gives it.
   * @returns {string} "user", or a library's file from its package on, with a leading slash.
   */
  ownerOf(name) {
    const file = describeFile(name);
    // A fork of such a recording logs no decisions either, so that its own replay arrives at the same keys.
    if (this.isFirstRelease) return this.#asFirstRelease(file);
    const facts = { package: file.package, file: hash(basename(name)), text: file.text };
    const owner = this.#asRecorded(file, facts) ?? this.#decide(file);
    const decision = { process: SOURCES, ...facts, owner };
    const { mode, folder, append } = this.#process;
    if (mode !== "replay" && claim(folder, hash(JSON.stringify(decision)))) append(decision);
    return owner;
  }

  /**
   * @param {SourceFile} file
   * @returns {string}
   */
  #decide(file) {
    if (!file.isInstalled) return USER;
    // A bundle is mostly other people's code.
    if (file.isBundle || !file.package) return file.asLibrary;
    const { folder } = this.#process;
    // A child process starts another script, so a claim tells it which package the program itself was started from.
    const name = hash(`own package ${file.package}`);
    const named = process.env[OWN_PACKAGES_VARIABLE]?.split(/[\s,]+/) ?? [];
    if (file.package !== startedPackage() && !named.includes(file.package)) {
      return isClaimed(folder, name) ? USER : file.asLibrary;
    }
    claim(folder, name);
    return USER;
  }

  /**
   * @param {SourceFile} file
   * @param {Omit<Decision, "owner">} facts
   * @returns {string | undefined} Nothing if the recording didn't meet the file's package, or had it both ways.
   */
  #asRecorded(file, facts) {
    const relatives = this.#recorded.filter((old) => old.package && old.package === facts.package);
    const copies = this.#recorded.filter((old) => old.text && old.text === facts.text && old.file === facts.file);
    const closest = [copies.filter((old) => relatives.includes(old)), relatives, copies].find(({ length }) => length);
    if (!closest || new Set(closest.map(({ owner }) => owner === USER)).size > 1) return undefined;
    if (closest[0]?.owner === USER) return file.isInstalled && file.isBundle && !copies[0] ? undefined : USER;
    if (file.isInstalled) return file.asLibrary;
    const inPackage = file.asLibrary.slice(file.package.length + 1);
    const before = relatives.find(({ owner }) => owner.endsWith(inPackage));
    const copy = copies.find(({ owner }) => owner === before?.owner) ?? copies.find((old) => closest.includes(old));
    if (before && !copy) this.#process.append({ note: "edited-library", where: inPackage.slice(1) });
    return (copy ?? before)?.owner ?? file.asLibrary;
  }

  /**
   * The only trace of a library in the first release's log is in the keys of the values that it read.
   * @param {SourceFile} file
   * @returns {string}
   */
  #asFirstRelease(file) {
    if (file.isInstalled) return file.asLibrary;
    if (!file.package) return USER;
    const { recorded } = this.#process.settings;
    this.#firstReleasesLogs ??= readLines(`${recorded}/index.jsonl`)
      .filter(({ language }) => language === "javascript")
      .map((line) => readFileSync(`${recorded}/${line.process}.jsonl`, "utf8"));
    const has = (/** @type {string} */ text) => this.#firstReleasesLogs?.some((log) => log.includes(text));
    const wasOwn = has(`"file":${JSON.stringify(basename(file.asLibrary))}`);
    return has(`"library":"${file.package}/`) && !wasOwn ? file.asLibrary : USER;
  }
}

/**
 * @param {string} path
 * @returns {(Decision & { process: string, language?: string })[]}
 */
function readLines(path) {
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

module.exports = { OwnCode };
