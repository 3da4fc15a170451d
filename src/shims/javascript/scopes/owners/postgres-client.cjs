/** @import { Scopes } from "../types.d.ts" */
/** @import { Connections, Divide, Share } from "./follow-connections.cjs" */
const { subscribe } = require("node:diagnostics_channel");

/** @typedef {{ id: string, trace: { query?: string, statement?: string } }} Traced */

/** The types of the messages that end a statement, Sync and Query, and of those that begin none: a COPY's, and Terminate. */
const [ENDING, FOLLOWING] = ["SQ", "dcfX"];

/**
 * `postgres` gathers the statements of many callers in one buffer. From version 4 it traces each, and sets a trace's
 * `sent` just before it writes that buffer. So the traces give the owners, in order, of the statements in the next write.
 * @param {Scopes} scopes
 * @param {Connections} connections
 * @returns {void}
 */
function ownPostgresCalls(scopes, connections) {
  /** @type {Traced[]} */
  const written = [];
  const newDivider = (/** @type {string} */ opener) => divider(scopes, opener, () => written.splice(0));
  subscribe("tracing:postgres:query:start", (message) => {
    const traced = { id: scopes.current.id, trace: Object(message) };
    let { sent } = traced.trace;
    Object.defineProperty(traced.trace, "sent", {
      get: () => sent,
      set(time) {
        sent = time;
        if (written.push(traced) === 1) connections.adoptNextWriter(newDivider, () => written.splice(0));
      },
    });
  });
}

/**
 * @param {Scopes} scopes
 * @param {string} opener
 * @param {() => Traced[]} takeWritten
 * @returns {Divide} For one connection.
 */
function divider(scopes, opener, takeWritten) {
  /** @type {Traced | undefined} */
  let latest;
  /** The latest statement goes on in this write, as when it has waited for its description. */
  let isOpen = false;
  return (bytes) => {
    const traces = takeWritten().filter((traced) => !isOpen || traced !== latest);
    /** @type {number[]} */
    const starts = [];
    for (let at = 0; at + 5 <= bytes.length; at += 1 + bytes.readUInt32BE(at + 1)) {
      const type = String.fromCharCode(bytes[at] ?? 0);
      if (FOLLOWING.includes(type)) continue;
      if (!isOpen) starts.push(at);
      isOpen = !ENDING.includes(type);
    }
    /** @type {Share[]} */
    const shares = [{ id: latest?.id ?? scopes.onlyPossibleOwner, length: starts[0] ?? bytes.length }];
    const isEachTraced = starts.length === traces.length;
    for (const [index, start] of starts.entries()) {
      const statement = bytes.subarray(start, starts[index + 1]);
      const { query, statement: name } = traces[0]?.trace ?? {};
      const isNext = isEachTraced || [query, name].some((text) => text && statement.includes(`${text}\0`));
      latest = isNext ? traces.shift() : undefined;
      // The client's own statements have no trace. This one is part of opening its first connection.
      const id = latest?.id ?? (statement.includes("pg_type") ? opener : scopes.onlyPossibleOwner);
      shares.push({ id, length: statement.length });
    }
    return shares.filter(({ length }) => length > 0);
  };
}

module.exports = { ownPostgresCalls };
