// Each use of `--ignore-tool-results` gets a note, since the answer was given to another question.
import { contentChanges } from "../../../match/difference/content-changes.ts";
import type { RequestHead } from "../../../model/http.ts";
import type { Content } from "../../../model/request-view.ts";
import type { HttpCall } from "../../../model/run.ts";
import type { Message } from "../../../model/websocket.ts";
import type { FinderSettings } from "../../answering.ts";
import type { Matcher } from "../match/matcher.ts";
import type { RequestBody } from "../match/request-body.ts";

const MOST_NAMED = 3;

/** For a request that was found to be this call. */
export function noteToolResults(
  { exact }: Matcher,
  call: HttpCall,
  request: RequestHead,
  body: RequestBody,
  onNote: FinderSettings["onNote"],
): void {
  if (!exact || "sha256" in body) return;
  const { reader } = exact;
  note(`call ${call.seq}`, reader.call(call).content, reader.requestLike(call, request, body).content, onNote);
}

/** For a WebSocket message that was found to be the recorded one. */
export function noteMessageToolResults(
  { exact }: Matcher,
  name: string,
  [recorded, live]: readonly [Message, Message],
  onNote: FinderSettings["onNote"],
): void {
  if (!exact) return;
  const { reader } = exact;
  note(name, reader.content(recorded.bytes, []), reader.read(reader.messageLike(recorded, live).bytes, []), onNote);
}

function note(name: string, recorded: Content, live: Content, onNote: FinderSettings["onNote"]): void {
  const paths: string[] = [];
  for (const { path } of contentChanges(recorded, live)) if (paths.push(path) > MOST_NAMED) break;
  const places = paths.map((path, at) => (at < MOST_NAMED ? path : "…")).join(", ");
  if (places) onNote?.(`${name} got its recorded answer, though tool results differ at ${places}`);
}
