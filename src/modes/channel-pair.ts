import type { Channel, Part } from "../model/exchange.ts";
import { type Deferred, deferred } from "../model/waiting.ts";

interface Batch {
  readonly parts: readonly Part[];
  readonly taken: Deferred<void>;
}

/** The two ends of a call that never leaves this process. What one end writes, the other reads. */
export function channelPair(arrived: readonly Part[]): { client: Channel; server: Channel; close(): void } {
  const requests: Batch[] = [];
  const responses: Batch[] = [];
  let changed = deferred();
  let [requestEnded, responseEnded, over] = [arrived.some(({ kind }) => kind === "end"), false, false];

  function announce(): void {
    over ||= requestEnded && responseEnded;
    if (over) for (const { taken } of [...requests, ...responses]) taken.resolve();
    changed.resolve();
    changed = deferred();
  }

  const end = (inbox: Batch[], outbox: Batch[]): Channel => ({
    async read(): Promise<readonly Part[]> {
      while (inbox.length === 0 && !over) await changed.promise;
      const batch = inbox.shift();
      batch?.taken.resolve();
      return batch?.parts ?? [];
    },
    async write(parts): Promise<void> {
      if (over || parts.length === 0) return;
      const batch = { parts, taken: deferred() };
      outbox.push(batch);
      for (const { kind } of parts) {
        if (kind === "failure") over = true;
        else if (kind === "end" && outbox === requests) requestEnded = true;
        else if (kind === "end") responseEnded = true;
      }
      announce();
      // Only answers wait for their reader: a replay may not look at a request's parts until it has answered.
      if (outbox === responses) await batch.taken.promise;
    },
  });

  function close(): void {
    over = true;
    announce();
  }

  return { client: end(responses, requests), server: end(requests, responses), close };
}
