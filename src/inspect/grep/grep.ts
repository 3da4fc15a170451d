import type { Codecs } from "../../model/codecs.ts";
import type { Run } from "../../model/run.ts";
import { detached, keyFor, sharedLength } from "../../model/strings.ts";
import { transcribe } from "../transcript/transcript.ts";
import { type Passage, passagesOf } from "./passages.ts";

const CONTEXT_CHARACTERS = 60;
const MAX_MATCH_CHARACTERS = 300;
/** Two lines that begin alike for fewer characters more likely come from one template than from a history that has grown. */
const MIN_RESENT_CHARACTERS = 256;
/** How much of a JSON body may follow its history, such as closing brackets and settings. */
const MAX_CLOSING_CHARACTERS = 200;

export interface Hit extends Pick<Passage, "call" | "place"> {
  /** From the same line, with `…` where it was cut. */
  readonly before: string;
  readonly match: string;
  readonly after: string;
}

/** The first match on each line. What a call only resends is left out. */
export async function grepRun(run: Run, pattern: RegExp, codecs: Codecs): Promise<Iterable<Hit>> {
  const passages = passagesOf(run, await transcribe(run, codecs, { textsOnly: true }), codecs);
  return hitsIn(passages, new RegExp(pattern, `${pattern.flags.replace(/[gy]/g, "")}g`), codecs);
}

function* hitsIn(passages: Iterable<Passage>, pattern: RegExp, codecs: Codecs): Generator<Hit> {
  /** The matching lines of prompts and replies so far, and the latest in each place that can hold a history. */
  const [said, latest] = [new Set<string>(), new Map<string, string>()];
  for (const { call, place, text, part, sentTo } of passages) {
    const isPrompt = part === "prompt";
    for (const line of text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/)) {
      let match = matchFrom(pattern, line, 0);
      if (!match) continue;
      const history = isPrompt ? place : sentTo;
      if (history !== undefined) {
        const resent = resentLength(latest.get(history) ?? "", line, isPrompt ? 0 : MAX_CLOSING_CHARACTERS);
        latest.set(history, line);
        while (match && resent > 0 && match.index + match[0].length <= resent) {
          match = matchFrom(pattern, line, match.index + Math.max(1, match[0].length));
        }
      }
      const key = keyFor(codecs, line);
      if (isPrompt && said.has(key)) continue;
      if (part) said.add(detached(key));
      if (match) yield { call, place, ...excerpt(line, match) };
    }
  }
}

function matchFrom(pattern: RegExp, line: string, start: number): RegExpExecArray | null {
  pattern.lastIndex = start;
  return pattern.exec(line);
}

/** How much of a line is an earlier one that has grown, as a scratchpad or an unknown provider's history does. */
function resentLength(earlier: string, line: string, closing: number): number {
  if (line.length <= earlier.length) return 0;
  const shared = sharedLength(earlier, 0, line, 0);
  return shared >= Math.max(MIN_RESENT_CHARACTERS, earlier.length - closing) ? shared : 0;
}

function excerpt(line: string, { 0: text, index }: RegExpExecArray): Pick<Hit, "before" | "match" | "after"> {
  const end = index + Math.min(text.length, MAX_MATCH_CHARACTERS);
  const [from, to] = [Math.max(0, index - CONTEXT_CHARACTERS), end + CONTEXT_CHARACTERS];
  const around = detached(line.slice(from, to));
  return {
    before: `${from > 0 ? "…" : ""}${around.slice(0, index - from)}`.trimStart(),
    match: around.slice(index - from, end - from),
    after: `${around.slice(end - from)}${to < line.length ? "…" : ""}`,
  };
}
