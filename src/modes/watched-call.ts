import type { EffectWatch } from "../model/effects.ts";
import type { Channel, Part } from "../model/exchange.ts";

/** A command that keeps answering is looked at again only after this many times as long as the last look took. */
const REST_FACTOR = 4;

/**
 * The server's end of a call that may change files. The changes are in the log before the program learns that the call is
 * over. A command that is given input as it goes, such as a shell, is also looked at before each answer.
 */
export function watchedChannel(
  server: Channel,
  sent: readonly Part[],
  watch: EffectWatch,
  seq: number,
  now: () => number,
): Channel {
  let [isConversing, restUntil] = [sent.at(-1)?.kind === "data", 0];
  return {
    async read(): Promise<readonly Part[]> {
      const parts = await server.read();
      const isLast = parts.length === 0 || parts.some(({ kind }) => kind === "end" || kind === "failure");
      const began = now();
      if (isLast || (isConversing && began >= restUntil)) {
        await watch.look(seq, isLast);
        restUntil = now() + (now() - began) * REST_FACTOR;
      }
      return parts;
    },
    write(parts): Promise<void> {
      isConversing = parts.at(-1)?.kind === "data";
      restUntil = 0;
      return server.write(parts);
    },
  };
}
