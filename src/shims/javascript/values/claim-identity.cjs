/** @import { ValueSettings } from "../types.d.ts" */
/** @import { Identity } from "./types.d.ts" */
const { existsSync, readFileSync } = require("node:fs");
const { claim } = require("./claims.cjs");
const { hash } = require("./hash.cjs");

/** @typedef {{ language: string, parent: string, name: string }} Origin */

/** @returns {Origin} Without folders, which differ between checkouts. */
function ownOrigin() {
  const words = process.argv.slice(1).map((word) => word.replace(/^.*[/\\]/s, ""));
  return { language: "javascript", parent: process.env.CODEINSTANCES_PARENT ?? "", name: hash(words.join("\0")) };
}

/**
 * See "A process's id" in docs/shim-protocol.md.
 * @param {string} folder
 * @param {ValueSettings} values
 * @param {Origin} origin
 * @param {string} [prefix] Of the claims of those that it competes with.
 * @returns {Identity}
 */
function claimIdentity(folder, { recorded }, { language, parent, name }, prefix = "") {
  let id = "";
  let number = 0;
  do id = hash([language, parent, name, number++].join("\0"));
  while (!claim(folder, prefix + id));
  if (!recorded) return { id };
  if (existsSync(`${recorded}/${id}.jsonl`)) return { id, recordedId: id };

  const index = `${recorded}/index.jsonl`;
  const lines = existsSync(index) ? readFileSync(index, "utf8").split("\n").filter(Boolean) : [];
  /** @type {(Origin & { process: string })[]} */
  const peers = lines.map((line) => JSON.parse(line)).filter((peer) => peer.language === language);
  const likeliestFirst = [
    ...peers.filter((peer) => peer.parent === parent),
    ...peers.filter((peer) => peer.name === name),
    ...peers,
  ];
  return {
    id,
    recordedId: likeliestFirst.find((peer) => claim(folder, prefix + peer.process))?.process,
    isApproximate: true,
  };
}

module.exports = { claimIdentity, ownOrigin };
