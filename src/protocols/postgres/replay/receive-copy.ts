import type { Channel } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { bytesOfAll, type Message, messagesOf, SERVER } from "../../../wire/postgres/messages.ts";
import type { ProgramInput } from "../../program-input.ts";
import { answerMessages } from "../outcome.ts";
import type { CopyData } from "./copy-data.ts";

/** The start of a call's answer, cut after each CopyInResponse. */
export function invitationsIn(call: ByteCall): Message[][] {
  const invitations: Message[][] = [];
  let messages: Message[] = [];
  for (const message of answerMessages(call)) {
    messages.push(message);
    if (message.type !== SERVER.copyIn) continue;
    invitations.push(messages);
    messages = [];
  }
  return invitations;
}

/** Only its data tells which call a COPY is, and the program sends none until it has been invited to. */
export async function receiveCopy(
  invitations: readonly Message[][],
  program: Channel,
  input: ProgramInput,
  data: CopyData,
): Promise<void> {
  for (const invitation of invitations) {
    await program.write([{ kind: "data", bytes: bytesOfAll(invitation), isInterim: true }]);
    for (let hasEnded = false; !hasEnded; ) {
      const part = await input.next();
      if (part?.kind !== "data") return;
      for (const message of messagesOf(part.bytes)) hasEnded = data.add(message);
    }
  }
}
