import { formatEndpoint } from "../../model/address.ts";
import { assembleCall } from "../../model/assemble-call.ts";
import { systemClock } from "../../model/clock.ts";
import type { Exchange, Responder } from "../../model/exchange.ts";
import { endpointOf, withStoredBytes } from "../../model/run.ts";
import type { Scope } from "../../model/scope.ts";
import { Forker } from "../../modes/forker.ts";
import type { Replayer } from "../../modes/replayer.ts";
import { type FollowedScope, QUIET_MS } from "../../modes/scopes/followed-scope.ts";
import { isRoutine } from "../../protocols/protocols.ts";

/** What the guard needs to know of the request or job that is being done again. */
export interface GuardedScope {
  readonly kind: Scope["kind"];
  /** Undefined until it has begun. */
  readonly followed: FollowedScope | undefined;
  readonly isStopped: boolean;
  readonly over: { readonly promise: Promise<void> };
  /** How long it may stand still before it counts as waiting for other work. */
  readonly patienceMs: number;
  /** Unlike `followed`, this reads the journal first. */
  hasBegun(): boolean;
  ownerOf(exchange: Exchange): string | undefined;
  onWarning(message: string): void;
}

/** If the request or job hasn't begun this long after a call of the start-up, it counts as waiting for that call. */
const START_UP_PATIENCE_MS = 5000;

/**
 * A worker goes on to ask for its next job, and a server has timers, and things to do as it stops. Those calls are no
 * part of the run, and in a fork they would take real work from a real queue. So they aren't answered, unless the
 * request can't go on without them. Even then a fork doesn't take them for its own.
 */
export function guarded(responder: Replayer | Forker, scope: GuardedScope): Responder {
  const fork = responder instanceof Forker ? responder : undefined;
  const ownCalls = new Set<Exchange>();
  /** The servers that were connected to at start-up, in a protocol that isn't kept. One of them may be the queue. */
  const unreadServers = new Set<string>();
  const told = new Set<string>();

  function tellOfHeld({ request }: Exchange, isUnattributed = false): void {
    const why = isUnattributed ? `nothing shows that the ${scope.kind} made them` : `they aren't the ${scope.kind}'s`;
    const message = `calls to ${endpointOf(request) ?? "a command"} were held back, since ${why}`;
    if (fork && !scope.isStopped && told.size < told.add(message).size) scope.onWarning(message);
  }

  /** Resolves to true if the scope stands still for longer than it took when recorded, and to false once it ends. */
  async function isWaitedFor({ sender }: Exchange, followed: FollowedScope): Promise<boolean> {
    while (!scope.isStopped && followed.endedAt === undefined) {
      // A call of its own may be queued behind this one.
      const isStill = [...ownCalls].every((own) => own.sender?.connection === sender?.connection);
      if (isStill && systemClock.now() - followed.activeAt > scope.patienceMs) return true;
      await systemClock.within(QUIET_MS, scope.over.promise);
    }
    return false;
  }

  /** For a call that the recording can't answer, such as that of a worker's second consumer. */
  function respondAtStartUp(exchange: Exchange): Promise<void> {
    async function isNeeded(): Promise<boolean> {
      const deadline = systemClock.now() + START_UP_PATIENCE_MS;
      while (!scope.followed && !scope.isStopped) {
        if (systemClock.now() > deadline) return true;
        await systemClock.within(QUIET_MS, scope.over.promise);
      }
      if (scope.followed) tellOfHeld(exchange);
      return false;
    }
    if (responder instanceof Forker) return responder.respond(exchange, isNeeded);
    return responder.respond(exchange, ({ kind }) => kind === "used-up" && isNeeded().then((needed) => !needed));
  }

  async function respondAsOwn(exchange: Exchange, followed: FollowedScope): Promise<void> {
    ownCalls.add(exchange);
    await followed.during(responder.respond(exchange)).finally(() => ownCalls.delete(exchange));
  }

  return {
    connect: (attempt) => (scope.isStopped ? attempt.left.then(() => ({})) : responder.connect(attempt)),
    lookup: (host, resolve) => responder.lookup(host, resolve),
    bypass(endpoint, reason, process): boolean {
      if (scope.isStopped) return false;
      if (!fork) return responder.bypass(endpoint, reason, process);
      if (!scope.hasBegun() && reason !== "unused") unreadServers.add(formatEndpoint(endpoint));
      return fork.bypass(endpoint, reason, process, unreadServers.has(formatEndpoint(endpoint)));
    },
    datagram: (endpoint, sender) => !scope.isStopped && responder.datagram(endpoint, sender),
    async respond(exchange): Promise<void> {
      const owner = scope.ownerOf(exchange);
      const { followed } = scope;
      if (scope.isStopped) return hold(exchange);
      // A replay answers or refuses a call of an unknown owner at once, since nothing can come of that.
      const isOwn = followed && (owner === followed.opening.owner || (owner === undefined && !fork));
      if (isOwn) return respondAsOwn(exchange, followed);
      if (looksRoutine(exchange)) return responder.respond(exchange);
      if (!followed) return respondAtStartUp(exchange);
      tellOfHeld(exchange, owner === undefined);
      // Outside its jobs, a worker only asks for the next.
      const isNeeded = (scope.kind === "request" || owner === undefined) && (await isWaitedFor(exchange, followed));
      if (!isNeeded) return hold(exchange);
      return fork ? fork.respond(exchange, async () => true) : responder.respond(exchange);
    },
  };
}

async function hold({ program }: Exchange): Promise<void> {
  while ((await program.read()).length > 0);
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
