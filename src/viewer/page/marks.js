import { MOST_MARKS, unfoldMatches } from "./folding.js";

/** The page's own words, and the one-line summaries of what stands in full elsewhere. */
const NOT_SEARCHED = "button, h2, .gist, .speaker, .facts, .verdict";

/**
 * The matches in what an element shows. One may span text nodes, as a header's name and value do.
 * @type {(root: Element, pattern: RegExp) => StaticRange[]}
 */
const rangesIn = (root, pattern) => {
  /** @type {{ node: Node, start: number, end: number }[]} */
  const nodes = [];
  let [text, wasUnseen] = ["", false];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement;
    if (!parent || parent.closest(NOT_SEARCHED)) continue;
    const isUnseen = parent.matches(".unseen");
    text += isUnseen || wasUnseen ? "" : parent.matches("dd") ? ": " : "\n";
    wasUnseen = isUnseen;
    const start = text.length;
    text += node.nodeValue;
    nodes.push({ node, start, end: text.length });
  }
  /** @type {StaticRange[]} */
  const ranges = [];
  let at = 0;
  /** @type {(offset: number) => [Node, number]} Offsets only grow, so the walk over the nodes never goes back. */
  const locate = (offset) => {
    while ((nodes[at + 1]?.start ?? Number.POSITIVE_INFINITY) <= offset) at++;
    const { node = root, start = 0, end = 0 } = nodes[at] ?? {};
    return [node, Math.max(0, Math.min(offset, end) - start)];
  };
  for (const { index, 0: found } of text.matchAll(pattern)) {
    const [[startContainer, startOffset], [endContainer, endOffset]] = [locate(index), locate(index + found.length)];
    if (ranges.push(new StaticRange({ startContainer, startOffset, endContainer, endOffset })) >= MOST_MARKS) break;
  }
  return ranges;
};

/** @type {(match: StaticRange) => void} */
const bringIntoView = ({ startContainer, startOffset, endContainer, endOffset }) => {
  for (let outer = startContainer.parentElement; outer; outer = outer.parentElement)
    if (outer.matches("details")) outer.toggleAttribute("open", true);
  const range = new Range();
  range.setStart(startContainer, startOffset);
  range.setEnd(endContainer, endOffset);
  const scroller = startContainer.parentElement?.closest(".scroller");
  if (!scroller) return;
  const [match, frame] = [range.getBoundingClientRect(), scroller.getBoundingClientRect()];
  if (match.top < frame.top || match.bottom > frame.bottom)
    scroller.scrollBy(0, match.top - frame.top - frame.height / 3);
};

/** @typedef {{ at: number, count: number, hasMore?: boolean }} Marked */

/** @type {() => void} */
export const clearMarks = () => CSS.highlights?.clear();

/**
 * Marks the matches in `part`. Unless `isStill`, it unfolds them first, and scrolls to the one numbered `wanted`.
 * @type {(part: Element, pattern: RegExp, wanted: number, isStill: boolean) => Marked}
 */
export const markMatches = (part, pattern, wanted, isStill) => {
  const isMoreFolded = !isStill && unfoldMatches(part, pattern);
  const ranges = rangesIn(part, pattern);
  const at = Math.min(wanted < 0 ? ranges.length : wanted || 1, ranges.length);
  const current = ranges[at - 1];
  CSS.highlights?.set("match", new Highlight(...ranges));
  CSS.highlights?.set("current", new Highlight(...(current ? [current] : [])));
  if (current && !isStill) bringIntoView(current);
  return { at, count: ranges.length, hasMore: isMoreFolded || ranges.length >= MOST_MARKS };
};
