/** @import { Around, Callable, Scopes } from "../types.d.ts" */
/** @import { Packages } from "../packages.cjs" */
const { hook } = require("../../hook.cjs");
const { Loan } = require("../loan.cjs");
const { connectionBehind } = require("./connection.cjs");

/**
 * `pg` queues statements in a client and callers in a pool, and calls back in the context of whoever made room.
 * @param {Scopes} scopes
 * @param {Packages} packages
 * @returns {void}
 */
function ownPgCalls(scopes, packages) {
  /** @type {Around<object>} */
  const bindingCallbacks = (call, args) =>
    call(args.map((arg) => (typeof arg === "function" ? scopes.bind(/** @type {Callable} */ (arg)) : arg)));

  packages.whenLoaded(["pg/lib/client.js"], ({ prototype }) => {
    /** @type {WeakMap<object, string>} By statement. */
    const owners = new WeakMap();
    /** @type {string | undefined} Set while `query` runs. */
    let asking;
    /** @type {(statement: object, owner: string) => void} */
    const own = (statement, owner) => {
      const isNew = !owners.has(statement);
      owners.set(statement, owner);
      if (!isNew) return;
      hook(statement, "submit", (call, [link]) => {
        // Until the next statement, since a cursor or a COPY goes on sending.
        const connection = connectionBehind(Object(link).stream);
        if (connection) connection.holder = owners.get(statement);
        return call();
      });
    };
    hook(Object(prototype), "query", (call, args, client) => {
      asking = scopes.current.id;
      try {
        return bindingCallbacks(call, args, client);
      } finally {
        asking = undefined;
      }
    });
    // `query` calls this as soon as it has put its statement in the queue.
    hook(Object(prototype), "_pulseQueryQueue", (call, _, client) => {
      const statement = asking && (Object(client)._queryQueue ?? Object(client).queryQueue).at(-1);
      if (statement && asking) own(statement, asking);
      asking = undefined;
      return call();
    });
  });

  packages.whenLoaded(["pg-pool/index.js"], ({ prototype }) => {
    hook(Object(prototype), "connect", bindingCallbacks);
    // The timer that closes an idle connection is no work of the request that used it last.
    hook(Object(prototype), "_release", (call) =>
      scopes.current.scope ? scopes.within(new Loan(scopes.current), call) : call(),
    );
  });
}

module.exports = { ownPgCalls };
