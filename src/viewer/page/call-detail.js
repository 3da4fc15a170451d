/** @import { Child, Header, PageBody, PageCall, PageRun, PageSide, Turn } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { bodyViews, copyButton, RAW_AT_ONCE } from "./body-section.js";
import { bodyText } from "./body-text.js";
import { chunkGist } from "./chunk-gist.js";
import { h, withAttributes } from "./dom.js";
import { batched, fold } from "./folding.js";
import { treeOrText } from "./json-tree.js";
import { link } from "./place.js";
import { messageView, replyViews, setupViews, toolNames } from "./step-card.js";
import { byteSize, plural } from "./wording.js";

/** @type {(title: string, headers: readonly Header[]) => Child} */
const headerList = (title, headers) => {
  const rows = () => [h("dl", ...headers.flatMap(([name, value]) => [h("dt", name), h("dd", value)]))];
  return (
    headers.length > 0 && fold([h("h2", title, h("span.faint", String(headers.length)))], rows, headers.length <= 10)
  );
};

/** @type {(run: PageRun, side: PageSide | undefined) => Child[]} */
const sideViews = (run, side) =>
  side
    ? [
        h("pre.start-line", side.line),
        headerList("Headers", side.headers),
        h("section", ...bodyViews("Body", side.body, bodyText(run, side.body))),
        headerList("Trailers", side.trailers),
      ]
    : [h("p.faint", "No response came.")];

/**
 * A chunk or a message, with its time since the request and the gap since the one before it.
 * @type {(at: number, before: number, label: string, body: Omit<PageBody, "pieces">, text: string, gist?: string) => Child}
 */
const timedRow = (at, before, label, { size, note }, text, gist = text) => {
  const cells = [
    h("span.faint", label),
    h("span.faint.at", `${(Math.round(at) / 1000).toFixed(3)} s`),
    h("span.faint.gap", `+${formatDuration(at - before)}`),
    h("span.faint.roomy", byteSize(size)),
  ];
  const content = () => [
    text && copyButton(text, note !== undefined),
    note && h("p.remark", note),
    treeOrText(text, RAW_AT_ONCE),
  ];
  return h("div.timed", fold([...cells, h("span.gist", gist.slice(0, 200))], content, false, text));
};

/** @type {(run: PageRun, call: PageCall) => Child[]} */
const chunkViews = (run, { chunks, chunksAreText, response, turns }) => {
  const bytes = new TextEncoder().encode(response && chunksAreText ? bodyText(run, response.body) : "");
  const decoder = new TextDecoder();
  let offset = 0;
  // In order, since a character may be split between two chunks.
  const texts = chunks.map(([, size]) => {
    offset += size;
    return decoder.decode(bytes.subarray(offset - size, offset), { stream: true });
  });
  const rows = batched(chunks, ([at, size], index) => {
    const text = texts[index] ?? "";
    return timedRow(at, chunks[index - 1]?.[0] ?? 0, `#${index + 1}`, { size }, text, turns[0] && chunkGist(text));
  });
  const note = chunksAreText ? response?.body.note : "These chunks are compressed or binary. Response has the body.";
  const legend = h("span.faint.roomy", "with the time since the request, and the gap before each");
  return [h("h2", plural(chunks.length, "chunk"), legend), note && h("p.remark", note), rows];
};

/** @type {(run: PageRun, call: PageCall) => Child[]} */
const socketViews = (run, { messages }) => [
  h("h2", plural(messages.length, "WebSocket message"), h("span.faint", "↑ from the program, ↓ from the server")),
  batched(messages, ({ at, side, type, body }, index) =>
    timedRow(at, messages[index - 1]?.at ?? 0, `${side === "request" ? "↑" : "↓"} ${type}`, body, bodyText(run, body)),
  ),
];

/** @type {(run: PageRun, call: PageCall, turn: Turn) => Child[]} */
const contextViews = (run, { seq, turns }, turn) => {
  const sent = turn.context.flatMap(([start, count]) => run.messages.slice(start, start + count));
  const names = toolNames(sent.flatMap(({ blocks }) => blocks));
  const choices = turns.map((other, at) =>
    withAttributes(link("a.chip", { call: seq, turn: at + 1 }, String(at + 1)), { "aria-current": other === turn }),
  );
  return [
    turns.length > 1 && h("div.ways", h("span.faint", "Turn"), ...choices),
    h("h2", "All that the model saw", h("span.faint", plural(sent.length, "message"))),
    turn.continues && h("p.remark", `These follow all that the provider keeps of ${turn.continues}.`),
    ...setupViews(run, turn),
    batched(sent, (message) => messageView(message, names)),
    h("h2", "Its reply"),
    ...replyViews(turn),
    turn.whyUnpriced && h("p.faint", `No price: ${turn.whyUnpriced}`),
  ];
};

/**
 * The tabs that a call has besides the conversation, and how to build each.
 * @type {(run: PageRun, call: PageCall, turnNumber: number) => Map<string, () => Child[]>}
 */
export const detailTabs = (run, call, turnNumber) => {
  const { turns, request, response, chunks, messages } = call;
  const turn = turns[turnNumber - 1] ?? turns[0];
  const tabs = new Map([
    ["request", () => sideViews(run, request)],
    ["response", () => sideViews(run, response)],
  ]);
  if (turn) tabs.set("context", () => contextViews(run, call, turn));
  if (chunks.length > 1) tabs.set("chunks", () => chunkViews(run, call));
  if (messages.length > 0) tabs.set("messages", () => socketViews(run, call));
  return tabs;
};
