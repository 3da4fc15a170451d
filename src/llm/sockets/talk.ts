import type { ChatMessage } from "../../model/conversation.ts";
import type { Answer, Api, Prompt } from "../dialect.ts";
import type { Fields } from "../fields.ts";

/** One JSON message of a WebSocket. */
export interface Said {
  readonly from: "program" | "server";
  /** In milliseconds of the run, as all times here are. */
  readonly time: number;
  readonly fields: Fields;
}

export interface SocketTurn {
  readonly prompt: Prompt;
  readonly answer: Answer;
  readonly start: number;
  readonly end: number;
  /** When the first content came, if there was a request to count from. */
  readonly firstContent: number | undefined;
}

/** All that a program and a model said on one WebSocket. */
export interface Talk<Turn = SocketTurn> {
  readonly turns: readonly Turn[];
  /** What the program sent after the last turn began. */
  readonly unanswered: readonly ChatMessage[];
  /** What the server reported outside any turn. */
  readonly errors: readonly string[];
}

/** One API's way of holding a conversation on a WebSocket. */
export interface SocketDialect extends Api {
  /** Whether one of a socket's first messages shows that it is this API's. */
  opens(said: Said): boolean;
  /** The messages can be read only once, so that a long call's sound needn't be in memory all together. */
  read(messages: Iterable<Said>, url: string): Talk;
}

/** What a turn goes on from where the provider keeps the context for as long as the socket lasts. */
export const THIS_SESSION = "this session";

/** In Responses and Realtime, whether an event brings some of a reply's content. */
export function bringsContent({ type }: Fields): boolean {
  return typeof type === "string" && (type.endsWith(".delta") || type === "response.output_item.done");
}

/** Follows one socket's messages, and gives its turns at the end. */
interface TalkReader {
  sent(said: Said): void;
  received(said: Said): void;
  talk(): Talk;
}

export function readWith(reader: TalkReader, messages: Iterable<Said>): Talk {
  for (const said of messages) {
    if (said.from === "program") reader.sent(said);
    else reader.received(said);
  }
  return reader.talk();
}
