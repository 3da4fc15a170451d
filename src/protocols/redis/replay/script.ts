import { encodeLatin1 } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import type { CallEvent } from "../../../model/events.ts";
import type { Part } from "../../../model/exchange.ts";
import { type ByteCall, bodyPieces, bytesIn, type StoredBytes } from "../../../model/run.ts";
import { chunkedHead, chunkedSizes, unchunker } from "../../../wire/redis/chunked-strings.ts";
import type { Script } from "../../answering.ts";
import { UNREAD } from "../head.ts";
import { refusal } from "./own-replies.ts";

const UNREAD_REPLY: Part = { kind: "failure", reason: "protocol", message: "the server's reply couldn't be recorded" };

/** Plays one recorded call. */
export function scriptFor(call: ByteCall, listens: boolean, codecs: Codecs): Script {
  const pieces = bodyPieces(call, "response");
  function* texts(): Generator<string> {
    for (const bytes of bytesIn(pieces)) yield codecs.latin1(bytes);
  }
  const isChunkedHead = (piece: StoredBytes): boolean =>
    piece.size === chunkedHead("$").length && codecs.latin1(piece.read()).endsWith(chunkedHead(""));
  const joined = pieces.some(isChunkedHead) ? unchunker(chunkedSizes(texts())) : undefined;
  const lastNews = listens ? lastNewsOf(call) : undefined;
  let hasBegun = false;
  return {
    matchedWhole: true,
    // A subscription has a connection to itself, and its messages must keep waiting for what caused them.
    isPooled: !listens,
    partsFor(event): Part[] {
      if (event.kind === "failure") return [{ kind: "failure", reason: event.reason, message: event.message }];
      if (event.kind === "end") return [event.trailers?.[0]?.[1] === UNREAD[1] ? UNREAD_REPLY : { kind: "end" }];
      if (event.kind !== "data") return [];
      hasBegun = true;
      const bytes = event.bytes.read();
      return [{ kind: "data", bytes: joined ? encodeLatin1(joined(codecs.latin1(bytes))) : bytes }];
    },
    // A subscription's end is nothing that the program sees, and may be long in coming, so nothing waits for it.
    isOverAfter: (event) => event === lastNews,
    breakOff: (why) => (hasBegun ? [{ kind: "failure", reason: "closed", message: why }] : refusal(why)),
  };
}

/** The last that a subscription was told, if nothing follows but a later end in good order. */
function lastNewsOf({ events, failure }: ByteCall): CallEvent<StoredBytes> | undefined {
  const [news, end] = events.slice(-2);
  // Where the recorder died, a quiet subscription was still open, and breaking it off would end the replay early.
  if (end?.kind === "data" && end.side === "response") return end;
  const isInOrder = failure ? failure.side === "request" : end?.kind === "end" && !end.trailers;
  return isInOrder && news?.kind === "data" && news.side === "response" && news.time < (end?.time ?? 0)
    ? news
    : undefined;
}
