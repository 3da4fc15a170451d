import type { Clock } from "../../../model/clock.ts";
import type { Part } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { bytesOfAll, MessageSplitter, SERVER } from "../../../wire/postgres/messages.ts";
import type { Script } from "../../answering.ts";
import { kindOf } from "../head.ts";
import { refusalOf } from "../refusal.ts";

/** A program may begin to listen for a notification only once it has dealt with what came before. */
const SEPARATION_MS = 40;
/** How much longer than twice the recorded time the program may take to cancel. */
const GRACE_MS = 10_000;
const NEVER = new Promise<void>(() => {});

export interface Playing {
  readonly clock: Clock;
  /** How many CopyInResponses the program was given while the call was being looked for. */
  readonly copiesBegun: number;
  /** Set if the program cancelled the statement: when it did, and what resolves once it does so again or has left. */
  readonly cancel?: { readonly time: number; readonly made: Promise<void> } | undefined;
}

/** The connection adapts an answer to the way in which it was asked for, so the recorded messages go to it as they are. */
export function scriptFor(call: ByteCall, { clock, copiesBegun, cancel }: Playing): Script {
  const splitter = new MessageSplitter();
  const isSpaced = kindOf(call.request) === "notifications";
  let [repeated, awaited] = [copiesBegun, cancel];
  let previous = { recorded: call.request.time, real: clock.now() };

  function withoutRepeats(bytes: Uint8Array): Uint8Array {
    if (copiesBegun === 0) return bytes;
    const messages = splitter.push(bytes);
    while (repeated > 0 && messages.length > 0) if (messages.shift()?.type === SERVER.copyIn) repeated--;
    return bytesOfAll(messages);
  }

  async function spaced(time: number, parts: Part[]): Promise<Part[]> {
    const pause = Math.min(time - previous.recorded, SEPARATION_MS) - (clock.now() - previous.real);
    if (pause >= 1) await clock.within(pause, NEVER);
    previous = { recorded: time, real: clock.now() };
    return parts;
  }

  return {
    matchedWhole: true,
    isPooled: kindOf(call.request) === "statement",
    partsFor(event) {
      if (event.kind !== "data") return event.kind === "end" || event.kind === "failure" ? [event] : [];
      const parts: Part[] = [{ kind: "data", bytes: withoutRepeats(event.bytes.read()) }];
      if (isSpaced) return spaced(event.time, parts);
      if (!awaited || event.time < awaited.time) return parts;
      const waiting = clock.within(2 * (awaited.time - call.request.time) + GRACE_MS, awaited.made);
      awaited = undefined;
      return waiting.then(() => parts);
    },
    breakOff: (why) => refusalOf(why),
  };
}
