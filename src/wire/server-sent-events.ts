import { createParser } from "eventsource-parser";

/** The data of each event. The last one counts without its blank line, which some servers leave out. */
export function serverSentData(stream: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${stream.replace(/^\uFEFF/, "")}\n\n`);
  return data;
}

export interface TimedEvent {
  readonly name: string | undefined;
  readonly data: string;
  /** That of the chunk which completed it. */
  readonly time: number;
}

export function timedServerSentEvents(chunks: readonly { bytes: Uint8Array; time: number }[]): TimedEvent[] {
  const [events, decoder]: [TimedEvent[], TextDecoder] = [[], new TextDecoder()];
  let now = 0;
  const parser = createParser({ onEvent: ({ event, data }) => events.push({ name: event, data, time: now }) });
  for (const { bytes, time } of chunks) {
    now = time;
    parser.feed(decoder.decode(bytes, { stream: true }));
  }
  parser.feed("\n\n");
  return events;
}
