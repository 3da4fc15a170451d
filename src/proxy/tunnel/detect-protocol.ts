import type { Clock } from "../../model/clock.ts";
import type { Peer } from "../../wire/peer.ts";
import { type Opening, sniff, wireFormats } from "./sniff.ts";

/** Input that can be looked at without being used up. */
type Input = Pick<Peer, "hasInput" | "ending" | "peek" | "ready" | "more">;

export interface Undetected {
  readonly program: Input;
  /** Undefined where nothing has been dialled, as on replay. */
  readonly server: Input | undefined;
  /** The name that a TLS handshake with the program agreed on (ALPN). */
  readonly agreed: string | undefined;
  /** The server is known not to speak first, so a silent program is only idle. */
  readonly mayIdle: boolean;
}

/** With no server to listen to, a program that is silent this long is taken to be waiting for a greeting. */
export const SILENCE_MS = 2000;

const OTHER: Opening = { kind: "other" };

/** Finds out what is spoken in a tunnel, and consumes none of it. Undefined if either side leaves before a word. */
export async function detectProtocol(tunnel: Undetected, clock: Clock): Promise<Opening | undefined> {
  const { program, server, agreed, mayIdle } = tunnel;
  // A format whose server greets the client must be served at once, since the client may wait for that.
  const format = agreed && wireFormats().find(({ alpn, isGreeting }) => alpn === agreed && isGreeting);
  if (format) return { kind: "calls", format };
  if (server) await Promise.race([program.ready(), server.ready()]);
  else if (mayIdle) await program.ready();
  else if (!(await clock.within(SILENCE_MS, program.ready()))) return OTHER;
  if (server?.hasInput && wireFormats().some((known) => known.isGreeting?.(server.peek()))) {
    await clock.within(SILENCE_MS, program.ready());
  }
  if (!program.hasInput) return server?.hasInput ? OTHER : undefined;
  for (;;) {
    const opening = sniff(program.peek());
    if (opening || program.ending) return opening ?? OTHER;
    if (!(await clock.within(SILENCE_MS, program.more()))) return OTHER;
  }
}
