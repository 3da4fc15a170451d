import type { Peer } from "../../../wire/peer.ts";
import { HEAD_BYTES, int32At, type Message } from "../../../wire/postgres/messages.ts";

/** Nothing that either side says before the first statement comes near this. */
const MOST_BYTES = 128 * 1024;

/** Takes one message and leaves what follows it. Undefined if the peer leaves first, or sends something else. */
export async function nextMessage(peer: Peer): Promise<Message | undefined> {
  for (;;) {
    const input = peer.peek();
    const size = input.length < HEAD_BYTES ? HEAD_BYTES : int32At(input, 1) + 1;
    if (size < HEAD_BYTES || size > MOST_BYTES) return undefined;
    if (input.length >= size) {
      peer.unread(peer.take().subarray(size));
      return { type: String.fromCharCode(input[0] ?? 0), bytes: input.subarray(0, size) };
    }
    if (peer.ending) return undefined;
    await peer.more();
  }
}
