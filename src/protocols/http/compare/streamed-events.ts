import { canonicalJson } from "../../../match/canonical.ts";
import { isList, isObject } from "../../../match/difference/spelling.ts";
import type { Json } from "../../../model/request-view.ts";

/** The members in which model APIs stream a text piece by piece. */
const PIECES = new Set([
  "delta",
  "content",
  "text",
  "arguments",
  "partial_json",
  "thinking",
  "reasoning_content",
  "input",
  "response",
]);
/** Members that depend only on how the text was cut. */
const PER_PIECE = new Set(["obfuscation", "sequence_number"]);
/** Gemini puts these beside a piece of text, so the last piece has the ones that hold for all of it. */
const SO_FAR = new Set(["usageMetadata", "finishReason"]);
/** Whole events that a server sends whenever it likes, to keep the connection open. */
const HEARTBEATS = new Set(["ping", "keepalive"]);

/** A stream's events, with a model's consecutive deltas joined into one. */
export function streamedEvents(stream: readonly string[], read: (data: string) => Json): Json[] {
  const runs: { event: Json; shape: string; texts: string[]; isFinished: boolean }[] = [];
  for (const data of stream) {
    const event = read(data);
    if (isHeartbeat(event)) continue;
    const texts: string[] = [];
    const shape = canonicalJson(withPieces(event, (text) => String(texts.push(text)), SO_FAR));
    const last = runs.at(-1);
    const before = last?.shape === shape && !last.isFinished && texts.length > 0 ? runs.pop()?.texts : undefined;
    const joined = before?.map((text, at) => text + texts[at]) ?? texts;
    runs.push({ event, shape, texts: joined, isFinished: /"finishReason": ?"/.test(data) });
  }
  return runs.map(({ event, texts }) => withPieces(event, () => texts.shift() ?? ""));
}

function typeOf(event: ReadonlyMap<string, Json>): string {
  const type = event.get("type");
  return typeof type === "string" ? type : "";
}

function isHeartbeat(event: Json): boolean {
  if (!isObject(event) || !HEARTBEATS.has(typeOf(event))) return false;
  return [...event.keys()].every((key) => key === "type" || PER_PIECE.has(key));
}

function withPieces(value: Json, replace: (text: string) => string, leftOut?: Set<string>, inDelta = false): Json {
  if (isList(value)) return value.map((item) => withPieces(item, replace, leftOut, inDelta));
  if (!isObject(value)) return value;
  const members = new Map<string, Json>();
  // Responses numbers all its events, so those after a text count its pieces too.
  const isModelEvent = value.has("delta") || value.has("choices") || typeOf(value).startsWith("response.");
  // Each of Ollama's events but the last is a delta as a whole, and has its own time.
  const isOllamaDelta = value.get("done") === false && value.has("model");
  for (const [key, item] of value) {
    if ((isModelEvent && PER_PIECE.has(key)) || (isOllamaDelta && key === "created_at") || leftOut?.has(key)) continue;
    const inside = inDelta || isOllamaDelta || key === "delta" || key === "candidates";
    const isPiece = inside && typeof item === "string" && PIECES.has(key);
    members.set(key, isPiece ? replace(item) : withPieces(item, replace, leftOut, inside));
  }
  return members;
}
