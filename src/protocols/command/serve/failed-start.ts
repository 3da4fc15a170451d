// A command that can't be started has to fail inside its caller, before there is any process. So a shim asks first.
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Channel, Part, Responder } from "../../../model/exchange.ts";
import type { ByteCall, Call } from "../../../model/run.ts";
import { COMMAND_PROTOCOL, factOf, lineOf, programOf, wordsOf } from "../head.ts";
import { endingIn, endingOf, endingParts, framesIn } from "../steps.ts";

export interface StartOutlook {
  /** Whether a command that is started now would really run. */
  isLive(): boolean;
  /** The recorded calls that haven't been made yet. */
  unusedCalls(): Iterable<Call>;
}

export function isCommand(call: Call): call is ByteCall {
  return call.request.kind === "open" && call.request.protocol === COMMAND_PROTOCOL;
}

/** The names of the programs that couldn't be started at some point. */
export function unstartedPrograms(calls: Iterable<Call>): string[] {
  const heads = [...calls].filter(isCommand).map(({ request }) => request);
  return [...new Set(heads.filter((head) => factOf(head, "stage") === "unstarted").map(programOf))];
}

/** The error with which the start is to fail, which is then a call, or else "". `found` is what the shim sees today. */
export async function settleStart(
  request: ByteCallHead,
  found: string,
  responder: Pick<Responder, "respond">,
  outlook: StartOutlook,
): Promise<string> {
  const expected = outlook.isLive() ? found : recordedError(request, outlook.unusedCalls());
  if (!expected) return "";
  let told: string | undefined;
  const program: Channel = {
    read: async () => [],
    async write(parts) {
      for (const frame of parts.flatMap(framesIn)) told ??= endingIn(frame)?.error;
    },
  };
  function forward(): Channel {
    const unread: Part[] = endingParts({ code: null, signal: null, error: found || expected });
    return { read: async () => unread.splice(0), write: async () => {} };
  }
  await responder.respond({ request, arrived: [{ kind: "end" }], program, forward });
  return told ?? expected;
}

/** A program may be missing at first and installed later, so it is the next such command that counts. */
function recordedError(request: ByteCallHead, unused: Iterable<Call>): string | undefined {
  let next: ByteCall | undefined;
  for (const call of unused) {
    if (!isCommand(call) || programOf(call.request) !== programOf(request)) continue;
    next ??= call;
    if (lineOf(wordsOf(call.request)) === lineOf(wordsOf(request))) return endingOf(call)?.error;
  }
  return next && endingOf(next)?.error;
}
