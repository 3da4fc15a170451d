import type { ByteCall } from "../../../model/run.ts";
import { callNumbers, shortened } from "../../../model/wording.ts";
import { description } from "../description.ts";
import { askedIn, type LiveProcess, operationOf, serverOf, subjectOf } from "../mcp-call.ts";

const MOST_NAMED = 8;

const replayedTo = new WeakMap<ByteCall, LiveProcess>();

export function noteReplayed(call: ByteCall, server: LiveProcess): void {
  replayedTo.set(call, server);
}

/** Names the replayed calls that may have changed something, for each server that a fork then had to start. */
export function whatServerLacks(replayed: readonly ByteCall[]): string | undefined {
  const unseen = new Map<LiveProcess, ByteCall[]>();
  for (const call of replayed) {
    const server = replayedTo.get(call);
    if (server?.isReal && description.isWrite(call) && !unseen.get(server)?.push(call)) unseen.set(server, [call]);
  }
  return Array.from(unseen.values(), sentenceFor).join("; ") || undefined;
}

function sentenceFor(calls: readonly ByteCall[]): string {
  const names = [...new Set(calls.map(askedIn).map((line) => shortened(subjectOf(line) ?? operationOf(line), 60)))];
  const listed = names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), "…"] : names;
  const [server = ""] = calls.slice(0, 1).map(({ request }) => shortened(serverOf(request), 120));
  const numbers = callNumbers(calls.map(({ seq }) => seq));
  return `the server ${server} was started in mid-session, and never saw the replayed ${numbers} (${listed.join(", ")})`;
}
