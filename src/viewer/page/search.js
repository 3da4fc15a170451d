/** @import { Block, PageCall, PageRun } from "./types.d.ts" */
import { bodyText } from "./body-text.js";
import { hiddenTexts } from "./dom.js";

const MOST_MARKS = 2000;

/** @type {(query: string, flags: string) => RegExp} */
const patternOf = (query, flags) => new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);

/** @type {(block: Block) => string} */
const blockText = (block) => (block.kind === "tool-call" ? `${block.name} ${block.arguments}` : block.text);

/**
 * A turn is found by what it adds, not by all that it resends.
 * @param {PageRun} run
 * @param {PageCall} call
 * @returns {Generator<string>}
 */
function* textsOf(run, { turn, tool, request, response, messages, trouble }) {
  yield trouble ?? "";
  for (const side of response ? [request, response] : [request]) {
    yield [side.line, ...side.headers.map((header) => header.join(": "))].join("\n");
    if (!turn || side === response) yield bodyText(run, side.body);
  }
  for (const { body } of messages) yield bodyText(run, body);
  if (tool) yield* [tool.arguments, tool.result ?? ""];
  if (!turn) return;
  if (run.calls[(turn.previous ?? 0) - 1]?.turn?.system !== turn.system) yield run.systems[turn.system] ?? "";
  for (const index of turn.added) yield* run.messages[index]?.blocks.map(blockText) ?? [];
  yield* turn.reply.blocks.map(blockText);
}

/** @type {(run: PageRun, query: string) => readonly PageCall[]} */
export const callsMatching = (run, query) => {
  if (!query) return run.calls.filter(({ isRoutine }) => !isRoutine);
  const pattern = patternOf(query, "i");
  return run.calls.filter((call) => [...textsOf(run, call)].some((text) => pattern.test(text)));
};

/** @type {(root: Element, query: string) => void} */
export const markMatches = (root, query) => {
  CSS.highlights?.clear();
  if (!query || !CSS.highlights) return;
  const pattern = patternOf(query, "gi");
  for (const expand of root.querySelectorAll("button"))
    if ((hiddenTexts.get(expand) ?? "").search(pattern) >= 0) expand.click();
  const marks = new Highlight();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { index, 0: found } of (node.nodeValue ?? "").matchAll(pattern)) {
      if (marks.size >= MOST_MARKS) break;
      const [startOffset, endOffset] = [index, index + found.length];
      marks.add(new StaticRange({ startContainer: node, endContainer: node, startOffset, endOffset }));
    }
  }
  CSS.highlights.set("match", marks);
};
