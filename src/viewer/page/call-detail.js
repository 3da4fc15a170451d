/** @import { Child, Header, PageBody, PageCall, PageRun, PageSide, Turn } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { bodyText } from "./body-text.js";
import { chunkGist } from "./chunk-gist.js";
import { batched, button, clipped, fold, h } from "./dom.js";
import { jsonGroupOf, jsonTree, treeOrText } from "./json-tree.js";
import { messageView, replyViews, setupViews, toolNames } from "./step-card.js";
import { byteSize, plural } from "./wording.js";

const RAW_AT_ONCE = 100_000;

/** @type {(title: string, headers: readonly Header[]) => Child} */
const headerList = (title, headers) => {
  const rows = () => [h("dl", ...headers.flatMap(([name, value]) => [h("dt", name), h("dd", value)]))];
  return (
    headers.length > 0 && fold([h("h2", title, h("span.faint", String(headers.length)))], rows, headers.length <= 10)
  );
};

/** @type {(title: string, body: PageBody, text: string) => HTMLElement} */
export const bodySection = (title, { size, note }, text) => {
  const root = jsonGroupOf(text);
  const raw = clipped("pre", text, RAW_AT_ONCE);
  const tree = root && jsonTree(root);
  raw.hidden = Boolean(tree);
  const toggle =
    tree &&
    button("Raw", (self) => {
      [tree.hidden, raw.hidden] = [raw.hidden, tree.hidden];
      self.textContent = tree.hidden ? "Tree" : "Raw";
    });
  const heading = h("h2", title, h("span.faint", size > 0 ? byteSize(size) : "empty"), toggle);
  return h("section", heading, note && h("p.remark", note), tree, raw);
};

/** @type {(run: PageRun, side: PageSide | undefined) => Child[]} */
const sideViews = (run, side) =>
  side
    ? [
        h("pre.start-line", side.line),
        headerList("Headers", side.headers),
        bodySection("Body", side.body, bodyText(run, side.body)),
        headerList("Trailers", side.trailers),
      ]
    : [h("p.faint", "No response came.")];

/** @type {(at: number, label: string, body: Omit<PageBody, "pieces">, text: string, gist?: string) => HTMLElement} */
const timedRow = (at, label, { size, note }, text, gist = text) => {
  const cells = [`+${formatDuration(at)}`, label, byteSize(size)].map((cell) => h("span.faint", cell));
  const content = () => [note && h("p.remark", note), treeOrText(text, RAW_AT_ONCE)];
  return h("div.timed", fold([...cells, h("span.gist", gist.slice(0, 200))], content));
};

/** @type {(run: PageRun, call: PageCall) => Child[]} */
const chunkViews = (run, { chunks, chunksAreText, response, turn }) => {
  const bytes = new TextEncoder().encode(response && chunksAreText ? bodyText(run, response.body) : "");
  const decoder = new TextDecoder();
  let offset = 0;
  const rows = batched(chunks, ([at, size], index) => {
    offset += size;
    const text = decoder.decode(bytes.subarray(offset - size, offset), { stream: true });
    return timedRow(at, `#${index + 1}`, { size }, text, turn && chunkGist(text));
  });
  const note = chunksAreText ? response?.body.note : "These chunks are compressed or binary. Response has the body.";
  return [h("h2", plural(chunks.length, "chunk")), note && h("p.remark", note), rows];
};

/** @type {(run: PageRun, call: PageCall) => Child[]} */
const socketViews = (run, { messages }) => [
  h("h2", plural(messages.length, "WebSocket message"), h("span.faint", "↑ from the program, ↓ from the server")),
  batched(messages, ({ at, side, type, body }) =>
    timedRow(at, `${side === "request" ? "↑" : "↓"} ${type}`, body, bodyText(run, body)),
  ),
];

/** @type {(run: PageRun, turn: Turn) => Child[]} */
const contextViews = (run, turn) => {
  const sent = turn.context.flatMap(([start, count]) => run.messages.slice(start, start + count));
  const names = toolNames(sent.flatMap(({ blocks }) => blocks));
  return [
    h("h2", "All that the model saw", h("span.faint", plural(sent.length, "message"))),
    turn.continues && h("p.remark", `These follow all that the provider keeps of ${turn.continues}.`),
    ...setupViews(run, turn),
    batched(sent, (message) => messageView(message, names)),
    h("h2", "Its reply"),
    ...replyViews(turn),
  ];
};

/**
 * The tabs that a call has besides the conversation, and how to build each.
 * @type {(run: PageRun, call: PageCall) => Map<string, () => Child[]>}
 */
export const detailTabs = (run, call) => {
  const { turn, request, response, chunks, messages } = call;
  const tabs = new Map([
    ["request", () => sideViews(run, request)],
    ["response", () => sideViews(run, response)],
  ]);
  if (turn) tabs.set("context", () => contextViews(run, turn));
  if (chunks.length > 1) tabs.set("chunks", () => chunkViews(run, call));
  if (messages.length > 0) tabs.set("messages", () => socketViews(run, call));
  return tabs;
};
