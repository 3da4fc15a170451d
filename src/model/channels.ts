import type { Side } from "./events.ts";
import type { Channel, Part } from "./exchange.ts";
import type { Failure } from "./failure.ts";

/** A call that failed before it began. */
export function failedChannel(failure: Failure): Channel {
  const unread: Part[] = [{ ...failure, kind: "failure" }];
  return { read: async () => unread.splice(0), write: async () => {} };
}

/** A call whose connection is still being made. */
export function pendingChannel(opening: Promise<Channel>): Channel {
  return {
    read: async () => (await opening).read(),
    write: async (parts) => (await opening).write(parts),
  };
}

/**
 * Passes a call's parts both ways until it is over. `observe` sees an answer before the program does, and a request
 * while the server works on it.
 */
export async function relay(
  program: Channel,
  server: Channel,
  observe?: (side: Side, parts: readonly Part[]) => void,
): Promise<void> {
  async function pass(side: Side, from: Channel, to: Channel): Promise<void> {
    for (let parts = await from.read(); parts.length > 0; parts = await from.read()) {
      if (side === "response") observe?.(side, parts);
      const written = to.write(parts);
      if (side === "request") observe?.(side, parts);
      await written;
    }
  }
  await Promise.all([pass("request", program, server), pass("response", server, program)]);
}
