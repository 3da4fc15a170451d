import { type Call, isHttp, requestPieces, sizeOf } from "../model/run.ts";

const ONLY_ASKS =
  /(?:count[-_]?tokens(?::\w+)?|[/:](?:input_tokens|tokenize|embed|embeddings|embedContent|batchEmbedContents|moderations))\/?$/i;
const OPENS_CONVERSATION = /\/v1\/conversations\/?$/;

/** A POST to a model API that does no harm when it is repeated: it counts, embeds or checks a text, or opens an empty conversation. */
export function isErrand(call: Call): boolean {
  if (!isHttp(call)) return false;
  const path = call.request.url.replace(/[?#].*/s, "");
  return ONLY_ASKS.test(path) || (OPENS_CONVERSATION.test(path) && sizeOf(requestPieces(call)) <= "{}".length);
}
