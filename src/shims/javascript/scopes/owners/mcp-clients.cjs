/** @import { Shim } from "../../types.d.ts" */
/** @import { Scopes } from "../types.d.ts" */
const { bytesOf } = require("../bytes-of.cjs");
const { hook } = require("../../hook.cjs");
const { UNKNOWN } = require("../loan.cjs");

/** So many of the latest requests are remembered. The recorder has read any earlier one. */
const MOST_REMEMBERED = 1000;

/**
 * Says whose each request is that is written to a kept MCP server, which all requests may share.
 * @param {Shim} shim
 * @param {Scopes} scopes
 * @returns {void}
 */
function ownMcpCalls(shim, scopes) {
  /** @type {Map<string, string>} Owners by the request's name. Each of a program's sessions counts its ids from 0. */
  const latest = new Map();

  /** @type {(starter: string, piece: unknown) => void} */
  function claim(starter, piece) {
    const lines = bytesOf(piece).toString().trimEnd().split("\n");
    // Several at once have waited in a queue.
    const sender = lines.length === 1 ? scopes.current.id : scopes.onlyPossibleOwner;
    for (const { id, method, params } of lines.map(messageIn)) {
      if (id === undefined || method === undefined) continue;
      const connection = `rpc-${starter}-${JSON.stringify(id)}-${Object(params).name ?? ""}`;
      const owner = (latest.get(connection) ?? sender) === sender ? sender : UNKNOWN;
      latest.set(connection, owner);
      const [oldest = ""] = latest.keys();
      if (latest.size > MOST_REMEMBERED) latest.delete(oldest);
      scopes.journal.add(owner, "sends", { connection });
    }
    scopes.journal.flush();
  }

  shim.whenLoaded(["child_process"], "tell whose MCP requests are whose", () =>
    hook(require("node:child_process").ChildProcess.prototype, "spawn", (call, _, child) => {
      const [result, { stdin }, starter] = [call(), Object(child), scopes.current.id];
      if (!stdin) return result;
      hook(stdin, "write", (write, [piece]) => {
        if (bytesOf(piece).includes('"jsonrpc"')) claim(starter, piece);
        return write();
      });
      return result;
    }),
  );
}

/**
 * @param {string} line
 * @returns {Record<string, unknown>} Empty if it is no JSON.
 */
function messageIn(line) {
  try {
    return Object(JSON.parse(line));
  } catch {
    return {};
  }
}

module.exports = { ownMcpCalls };
