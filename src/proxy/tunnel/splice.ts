import type { Peer } from "../../wire/peer.ts";

const heldUp = new WeakSet<Peer>();

/** Given each piece, then undefined at the end. */
type Observer = (bytes: Uint8Array | undefined) => void;

/** Joins two connections byte for byte, half-closes included, until both directions have ended. */
export async function splice(program: Peer, server: Peer, onProgramBytes?: Observer): Promise<void> {
  await Promise.all([copy(program, server, onProgramBytes), copy(server, program)]);
  program.end();
  server.end();
}

/** Whether bytes from this peer are waiting for the other side to take them. */
export function isHeldUp(peer: Peer): boolean {
  return heldUp.has(peer);
}

async function copy(from: Peer, to: Peer, onBytes?: Observer): Promise<void> {
  for (await from.ready(); from.hasInput; await from.ready()) {
    const bytes = from.take();
    onBytes?.(bytes);
    heldUp.add(from);
    await to.write(bytes);
    heldUp.delete(from);
  }
  onBytes?.(undefined);
  if (from.ending?.reason === "closed") await to.endOutput();
  else to.end(from.ending);
}
