import type { Codecs } from "../model/codecs.ts";
import type { ChatMessage } from "../model/conversation.ts";
import { type Call, isHttp } from "../model/run.ts";
import { listOf, stringOf } from "./fields.ts";
import { readPayloads, responseBody } from "./payloads.ts";
import { readItems } from "./providers/openai-items.ts";
import { RequestObjects } from "./request-objects.ts";

const ADDS_ITEMS = /\/conversations(?:\/([^/?#]+)\/items)?\/?(?:[?#]|$)/;

export interface StoredItems {
  readonly conversation: string;
  readonly messages: readonly ChatMessage[];
}

/** What a call puts into one of OpenAI's stored conversations. The model sees it on that conversation's next turn. */
export function storedItems(call: Call, codecs: Codecs): StoredItems | undefined {
  if (!isHttp(call) || call.request.method !== "POST" || !call.response || call.response.status >= 300)
    return undefined;
  const path = ADDS_ITEMS.exec(call.request.url);
  if (!path) return undefined;
  const items = listOf(new RequestObjects(codecs).of(call)?.items);
  if (items.length === 0) return undefined;
  const conversation = path[1] ?? stringOf(readPayloads(responseBody(call), codecs).objects[0]?.id);
  return conversation === undefined ? undefined : { conversation, messages: readItems(items) };
}
