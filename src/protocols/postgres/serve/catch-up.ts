// For a fork: brings the real server to where the program believes its connection to be.
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { FLUSH, SYNC, targetMessage } from "../../../wire/postgres/client-messages.ts";
import { CLIENT, type Message } from "../../../wire/postgres/messages.ts";
import { readReport } from "../../../wire/postgres/server-messages.ts";
import { requestMessages } from "../request.ts";
import type { Missed } from "./missed-state.ts";
import type { OnHidden, ServerLink } from "./server-link.ts";
import type { Step } from "./step.ts";

/** Our statements have a name, since the program may still need its unnamed one. */
const OURS = "codeinstances";
const CLOSE_OURS = [true, false].map((isPortal) => targetMessage(CLIENT.close, { isPortal, name: OURS }));

function told(waiting: Deferred<Message | undefined>): OnHidden {
  return (error) => {
    waiting.resolve(error);
    return false;
  };
}

/** Runs what the server has missed, one statement at a time. Rejects if it refuses one, as it may a `SET ROLE`. */
export async function restoreSession(link: ServerLink, missed: readonly Missed[]): Promise<void> {
  for (const { request, isMeantToFail } of missed) {
    // A Sync in the middle of the program's batch would commit the first part of it.
    const ending: Step = link.isInBatch ? { kind: "flush", messages: [FLUSH] } : { kind: "sync", messages: [SYNC] };
    const messages = [...CLOSE_OURS, ...requestMessages(request, OURS), ...CLOSE_OURS];
    const [ran, isReady] = [deferred<Message | undefined>(), deferred<Message | undefined>()];

    link.send({ kind: "extended", messages }, told(ran));
    link.send(ending, told(isReady));
    link.flush();
    const error = await ran.promise;
    if (ending.kind === "sync") await isReady.promise;
    if (error && !isMeantToFail) throw new Error(`the session can't be restored: ${readReport(error).text}`);
  }
}

/** Gives the server the statement and the portal that a step uses. An error there is that step's own. */
export function restoreNames(link: ServerLink, { statement, portal, messages }: Step): void {
  const missed = portal?.replayed.splice(0) ?? [];
  if (statement?.isReplayed && statement.parse) missed.unshift(statement.parse);
  if (statement) statement.isReplayed = false;
  // A fork may have begun to answer this very step from the recording.
  const earlier = missed.filter((message) => !messages.includes(message));
  if (earlier.length > 0) link.send({ kind: "extended", messages: earlier }, (error) => error !== undefined);
}
