import { decodeBase64, decodeUtf8 } from "../../../model/bytes.ts";
import { awsMessages } from "../../../wire/aws-event-stream.ts";
import { serverSentData } from "../../../wire/server-sent-events.ts";

/** Bedrock pads each event with a few letters, to hide its length. */
const PADDING = /,"p":"[a-zA-Z\d]*"(?=\}$)|(?<=^\{)"p":"[a-zA-Z\d]*",?/;
/** Its InvokeModel wraps the events of the model's own API. */
const WRAPPED = /^\{"bytes":"([A-Za-z\d+/]*={0,2})"\}$/;

/** The text of each event, if the body is a stream of them. */
export function eventsIn(contentType: string, plainBytes: () => Uint8Array): string[] {
  if (/^text\/event-stream/i.test(contentType)) return serverSentData(decodeUtf8(plainBytes()));
  if (/^application\/vnd\.amazon\.eventstream/i.test(contentType)) return awsEvents(plainBytes());
  return /^application\/x-ndjson/i.test(contentType) ? ollamaEvents(decodeUtf8(plainBytes())) : [];
}

/** None unless all are JSON, as a model's are. */
function awsEvents(bytes: Uint8Array): string[] {
  const messages = awsMessages(bytes);
  if (messages.some(({ payload }) => payload[0] !== "{".charCodeAt(0))) return [];
  return messages.map(({ headers, payload }) => {
    const text = decodeUtf8(payload).replace(PADDING, "");
    const wrapped = WRAPPED.exec(text)?.[1];
    const name = headers.get(":event-type") ?? headers.get(":exception-type") ?? "";
    return wrapped === undefined || wrapped.length % 4 !== 0
      ? `{${JSON.stringify(name)}:${text}}`
      : decodeUtf8(decodeBase64(wrapped));
  });
}

/** Other lines of JSON are compared as text. */
function ollamaEvents(text: string): string[] {
  const lines = text.trimEnd().split("\n");
  return lines.every((line) => line.startsWith('{"model":')) ? lines : [];
}
