import { decodeUtf8 } from "../../model/bytes.ts";
import { type Call, type HttpCall, isHttp } from "../../model/run.ts";
import { closeStatus } from "../../model/websocket.ts";
import { interruption } from "../call-error.ts";
import type { Draft } from "../dialect.ts";
import { draftOf } from "../draft.ts";
import { parseObjects } from "../fields.ts";
import { mayStartObject, withinLimits } from "../payloads.ts";
import { geminiLive } from "./gemini-live.ts";
import { openAiRealtime } from "./openai-realtime.ts";
import { responsesSocket } from "./openai-responses.ts";
import { type Said, type SocketDialect, type Talk, THIS_SESSION } from "./talk.ts";

const DIALECTS: readonly SocketDialect[] = [openAiRealtime, responsesSocket, geminiLive];
/** How many of each side's messages may come before one shows the API. Any other socket is read no further. */
const OPENING_MESSAGES = 16;
/** A normal end, going away, and no code at all. */
const QUIET_CLOSES = [1000, 1001, null];

/** The turns of a WebSocket to a model. Undefined for any other call, and for one that is past the limits. */
export function decodeSocket(call: Call): Talk<Draft> | undefined {
  if (!isHttp(call) || call.response?.status !== 101) return undefined;
  return withinLimits(() => {
    const opening = [...messagesIn(call, OPENING_MESSAGES)];
    const dialect = DIALECTS.find(({ opens }) => opening.some(opens));
    return dialect && readTalk(call, dialect);
  });
}

function readTalk(call: HttpCall, dialect: SocketDialect): Talk<Draft> {
  const talk = dialect.read(messagesIn(call), call.request.url);
  const ending = endingOf(call);
  const cutShort = ending?.why ?? interruption(call) ?? "the answer is incomplete";
  const turns = talk.turns.map(({ prompt, answer, start, end, firstContent }): Draft => {
    const firstToken = firstContent === undefined ? undefined : Math.round((firstContent - start) * 1000) / 1000;
    // Another socket is another session.
    const joins = prompt.joins === THIS_SESSION ? `the session of call ${call.seq}` : prompt.joins;
    return { ...draftOf(dialect, { ...prompt, joins }, answer, { cutShort, firstToken }), period: { start, end } };
  });
  const isUntold = ending?.isError && !turns.some(({ reply }) => reply.error === ending.why);
  return { ...talk, turns, errors: isUntold ? [...talk.errors, ending.why] : talk.errors };
}

/** Gemini Live reports an error only by the way in which it closes the socket. */
function endingOf({ events }: Call): { readonly why: string; readonly isError: boolean } | undefined {
  const close = events.find((event) => event.kind === "message" && event.type === "close");
  if (close?.kind !== "message") return undefined;
  if (close.side === "request") return { why: "the program gave up", isError: false };
  const { code, reason } = closeStatus(close.bytes.read());
  const why = `the server closed the socket${code === null ? "" : ` with ${code}`}${reason && `: ${reason}`}`;
  return { why, isError: !QUIET_CLOSES.includes(code) };
}

/** Gemini sends its JSON in binary messages. */
function* messagesIn({ events }: Call, mostOfEachSide = Number.POSITIVE_INFINITY): Generator<Said> {
  const counts = { request: 0, response: 0 };
  for (const event of events) {
    if (event.kind !== "message" || (event.type !== "text" && event.type !== "binary")) continue;
    if (++counts[event.side] > mostOfEachSide) continue;
    const bytes = event.bytes.read();
    const [fields] = mayStartObject(bytes) ? parseObjects(decodeUtf8(bytes)) : [];
    if (fields) yield { from: event.side === "request" ? "program" : "server", time: event.time, fields };
  }
}
