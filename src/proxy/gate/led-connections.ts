// The kernel goes on sending what a program has written after the program has ended. A connection that has been led to
// the proxy would lose that with the end of the session, so the gate first lets us wait for it.
import { type Endpoint, formatEndpoint } from "../../model/address.ts";
import type { Peer } from "../../wire/peer.ts";
import type { ConnectionContext, ServedSession } from "../connection-context.ts";

export interface LedConnection {
  readonly program: Peer;
  readonly endpoint: Endpoint;
  readonly process: string;
  /** What it has turned out to hold. Calls have an ending of their own, which the recording keeps. */
  holds?: "calls" | "untouched bytes";
}

const DELIVERY_MS = 30_000;
/** A process that lives on may never close its connection. */
const OUTLIVED_MS = 250;
const LOOK_INTERVAL_MS = 5;
const NEVER = new Promise<never>(() => {});

const bySession = new WeakMap<ServedSession, Set<LedConnection>>();

export async function whileLed(led: LedConnection, session: ServedSession, serve: () => Promise<void>): Promise<void> {
  const open = bySession.get(session) ?? new Set();
  bySession.set(session, open.add(led));
  try {
    await serve();
  } finally {
    open.delete(led);
  }
}

/** Resolves once all that the ended program wrote has been passed on, and names each connection that is left. */
export async function letConnectionsDrain(isOutlived: boolean, { session, clock }: ConnectionContext): Promise<void> {
  // Each piece is written before the next is read, so a connection whose end has been read has nothing left.
  const sending = (): LedConnection[] =>
    [...(bySession.get(session) ?? [])].filter(({ program, holds }) => holds !== "calls" && !program.ending);
  const patience = isOutlived ? OUTLIVED_MS : DELIVERY_MS;
  for (let waited = 0; waited < patience && sending().length > 0; waited += LOOK_INTERVAL_MS) {
    await clock.within(LOOK_INTERVAL_MS, NEVER);
  }
  for (const { process, endpoint, holds } of sending()) {
    if (!holds) continue;
    session.onWarning(
      `the connection from ${process} to ${formatEndpoint(endpoint)} was still in use, and ends with the run; --no-gate leaves it alone`,
    );
  }
}
