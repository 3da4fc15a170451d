import { assembleCall } from "../../model/assemble-call.ts";
import { systemClock } from "../../model/clock.ts";
import type { Exchange, Responder } from "../../model/exchange.ts";
import { withStoredBytes } from "../../model/run.ts";
import { type FollowedScope, QUIET_MS } from "../../modes/scopes/followed-scope.ts";
import { isRoutine } from "../../protocols/protocols.ts";

/** What the guard needs to know of the request or job that is being done again. */
export interface GuardedScope {
  /** Undefined until it has begun. */
  readonly followed: FollowedScope | undefined;
  readonly isStopped: boolean;
  readonly over: { readonly promise: Promise<void> };
  /** How long a request may stand still before it counts as waiting for other work. Undefined for a job. */
  readonly patienceMs: number | undefined;
  ownerOf(exchange: Exchange): string | undefined;
}

/**
 * A worker goes on to ask for its next job, and a server has timers, and things to do as it stops. Those calls are no
 * part of the run, and in a fork they would take real work from a real queue. So they aren't answered, unless the
 * request can't go on without them.
 */
export function guarded(responder: Responder, scope: GuardedScope): Responder {
  const ownCalls = new Set<Exchange>();

  /** Resolves to true if the request stands still for longer than it took when recorded, and to false once it ends. */
  async function isWaitedFor({ sender }: Exchange, followed: FollowedScope): Promise<boolean> {
    const { patienceMs } = scope;
    while (patienceMs !== undefined && !scope.isStopped && followed.endedAt === undefined) {
      // A call of its own may be queued behind this one.
      const isStill = [...ownCalls].every((own) => own.sender?.connection === sender?.connection);
      if (isStill && systemClock.now() - followed.activeAt > patienceMs) return true;
      await systemClock.within(QUIET_MS, scope.over.promise);
    }
    return false;
  }

  return {
    connect: (attempt) => (scope.isStopped ? attempt.left.then(() => ({})) : responder.connect(attempt)),
    lookup: (host, resolve) => responder.lookup(host, resolve),
    bypass: (endpoint, reason, process) => !scope.isStopped && responder.bypass(endpoint, reason, process),
    datagram: (endpoint, sender) => !scope.isStopped && responder.datagram(endpoint, sender),
    async respond(exchange): Promise<void> {
      const owner = scope.ownerOf(exchange);
      const { followed } = scope;
      const isOutside = owner !== undefined && followed !== undefined && owner !== followed.opening.owner;
      const isHeld = isOutside && !looksRoutine(exchange) && !(await isWaitedFor(exchange, followed));
      if (scope.isStopped || isHeld) while ((await exchange.program.read()).length > 0);
      else if (!followed || isOutside) await responder.respond(exchange);
      else {
        ownCalls.add(exchange);
        await followed.during(responder.respond(exchange)).finally(() => ownCalls.delete(exchange));
      }
    },
  };
}

/** A pool opens its connections in the background, and the job may be waiting for one. */
function looksRoutine({ request, arrived }: Exchange): boolean {
  if ("url" in request) return false;
  const data = arrived.flatMap((part) =>
    part.kind === "data"
      ? [withStoredBytes({ kind: "data", time: 0, call: 1, side: "request", bytes: part.bytes })]
      : [],
  );
  return isRoutine(assembleCall([{ ...request, kind: "open", time: 0, call: 1 }, ...data]));
}
