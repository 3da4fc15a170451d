import type { ListenOptions, Server } from "node:net";
import { isOutOfDescriptors, whenOutOfDescriptors } from "../process/descriptors.ts";

const RETRY_MS = 100;

/**
 * With no descriptor for a connection, Node turns it away. Bun leaves it waiting, and Deno never accepts another. For
 * those, the port is opened anew until there is room, which turns away whoever waits. The returned function stops that.
 */
export function keepAccepting(server: Server, address: ListenOptions): () => void {
  let stop = (): void => {};
  function watch(): void {
    stop = whenOutOfDescriptors(retrySoon);
  }
  function retrySoon(): void {
    const timer = setTimeout(reopen, RETRY_MS);
    stop = (): void => clearTimeout(timer);
  }
  function reopen(): void {
    const isStuck = isOutOfDescriptors() || !server.listening;
    if (isStuck) retrySoon();
    else watch();
    if (!isStuck && !process.versions.deno) return;
    server.close();
    server.listen(address);
  }
  if (process.versions.bun || process.versions.deno) watch();
  return (): void => stop();
}
