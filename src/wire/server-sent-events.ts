import { createParser } from "eventsource-parser";

/** The data of each event. The last one counts without its blank line, which some servers leave out. */
export function serverSentData(stream: string): string[] {
  const data: string[] = [];
  createParser({ onEvent: (event) => data.push(event.data) }).feed(`${stream.replace(/^\uFEFF/, "")}\n\n`);
  return data;
}
