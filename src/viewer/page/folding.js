// Content that is built only when the reader asks for it, or when a search finds its text there.
/** @import { Child, Unfolding } from "./types.d.ts" */
import { button, h, withAttributes } from "./dom.js";
import { exact } from "./wording.js";

const BATCH = 200;
const CLIPPED_LINES = 10;
/** In characters. A search opens a shorter text whole, and a longer one only around its matches. */
const OPENED_WHOLE = 20_000;
const AROUND_MATCH = 300;
export const MOST_MARKS = 2000;
/** A search for one letter would otherwise lay out all of a huge body. */
const MOST_OPENED = 200;
const MOST_BATCHES_OPENED = 10;
const DEEPEST_SEARCHED = 100;

/** @type {WeakMap<Element, (search: Unfolding) => boolean>} */
const unfolders = new WeakMap();

/**
 * Says that an element hides text. `unfolder` shows it if it holds a match, and returns whether it did.
 * @type {(element: HTMLElement, unfolder: (search: Unfolding) => boolean) => HTMLElement}
 */
export const hiding = (element, unfolder) => {
  element.classList.add("hides");
  unfolders.set(element, unfolder);
  return element;
};

/**
 * Returns whether more matches may still be folded. A further call goes on with those.
 * @type {(root: Element, pattern: RegExp) => boolean}
 */
export const unfoldMatches = (root, pattern) => {
  let [opened, depth] = [0, 0];
  const asked = new Set();
  /** @type {Unfolding} */
  const search = {
    pattern,
    isSpent: () => opened >= MOST_OPENED,
    find(element) {
      depth++;
      for (const part of [element, ...element.querySelectorAll(".hides")]) {
        if (search.isSpent() || depth > DEEPEST_SEARCHED || asked.has(part)) continue;
        asked.add(part);
        if (!unfolders.get(part)?.(search)) continue;
        unfolders.delete(part);
        opened++;
      }
      depth--;
      return mayMatch(element.textContent, pattern);
    },
  };
  search.find(root);
  return search.isSpent();
};

/** @type {(text: string | null | undefined, pattern: RegExp) => boolean} A text that isn't known may hold anything. */
const mayMatch = (text, pattern) => typeof text !== "string" || text.search(pattern) >= 0;

/** @type {<T>(make: () => T) => () => T} */
export const once = (make) => {
  /** @type {ReturnType<typeof make> | undefined} */
  let made;
  return () => (made ??= make());
};

/**
 * A disclosure whose content is built when it is first opened. Its `text` spares a search from building it in vain.
 * @type {(summary: Child[], content: () => Child[], open?: boolean, text?: string) => HTMLElement}
 */
export const fold = (summary, content, open = false, text = undefined) => {
  const details = h("details", h("summary", ...summary));
  const folded = once(() => h("div.folded", ...content()));
  const fill = () => {
    if (details.childElementCount === 1) details.append(folded());
  };
  const unfold = () => {
    fill();
    return details.toggleAttribute("open", true);
  };
  details.addEventListener("toggle", fill);
  if (open) unfold();
  return open ? details : hiding(details, ({ pattern, find }) => mayMatch(text, pattern) && find(folded()) && unfold());
};

/**
 * Opens a fold and builds its content now, so that it can be scrolled to. A browser tells of the opening only later.
 * @type {(details: Element | null | undefined) => void}
 */
export const openFold = (details) => {
  details?.toggleAttribute("open", true);
  details?.dispatchEvent(new Event("toggle"));
};

/**
 * The first of many items, and a button for each further batch of them. `textAt` spares a search from building them all.
 * @type {<T>(
 *   items: readonly T[],
 *   render: (item: T, index: number) => Child,
 *   textAt?: (index: number) => string | undefined,
 * ) => HTMLElement}
 */
export const batched = (items, render, textAt) => {
  /** @type {(from: number) => HTMLElement} */
  const batch = (from) => h("div", ...items.slice(from, from + BATCH).map((item, at) => render(item, from + at)));
  /** @type {(from: number, to: number) => Child} */
  const gap = (from, to) => {
    if (from >= to) return undefined;
    const more = button(`Show more (${exact(to - from)} left)`, () =>
      more.replaceWith(h("div", batch(from), gap(from + BATCH, to))),
    );
    return hiding(more, ({ pattern, find, isSpent }) => {
      /** @type {Child[]} */
      const parts = [];
      let shownTo = from;
      for (let start = from; start < to && !isSpent() && parts.length < MOST_BATCHES_OPENED * 2; start += BATCH) {
        if (!items.slice(start, start + BATCH).some((_, at) => mayMatch(textAt?.(start + at), pattern))) continue;
        const built = batch(start);
        if (!find(built)) continue;
        parts.push(gap(shownTo, start), built);
        shownTo = start + BATCH;
      }
      if (parts.length > 0) more.replaceWith(h("div", ...parts, gap(shownTo, to)));
      return parts.length > 0;
    });
  };
  return h("div", ...items.slice(0, BATCH).map(render), gap(BATCH, items.length));
};

/**
 * About `limit` characters from the text's start or end, and a button for the rest. A short line takes the room of a
 * full one.
 * @type {(spec: string, text: string, limit: number, from?: "start" | "end") => HTMLElement}
 */
export const clipped = (spec, text, limit, from = "start") => {
  const mostLines = Math.max(CLIPPED_LINES, limit / 50);
  const lines =
    from === "end" ? text.slice(-limit).split("\n").slice(-mostLines) : text.slice(0, limit).split("\n", mostLines);
  const { length } = lines.join("\n");
  if (text.length <= length * 1.25 + CLIPPED_LINES) return h(spec, text);

  const element = h(spec);
  const showAll = () => element.replaceChildren(h("span", text));
  const gap = () => withAttributes(button(`Show all ${exact(text.length)} characters`, showAll), { class: "expand" });
  /** @type {(at: number) => number} Neither a surrogate pair nor CRLF is cut in two. */
  const cut = (at) => at - Number(/^(?:[^\0-\uffff]|\r\n)/u.test(text.slice(Math.max(at - 1, 0), at + 1)));
  /** @type {(stretches: [start: number, end: number][]) => void} */
  const show = (stretches) => {
    /** @type {[start: number, end: number][]} */
    const merged = [];
    for (const [start, end] of stretches.sort(([a], [b]) => a - b)) {
      const last = merged.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else merged.push([Math.max(start, 0), end]);
    }
    const parts = merged.flatMap(([start, end], at) => [
      ...(at === 0 && start > 0 ? [gap(), " …"] : []),
      h("span", text.slice(cut(start), cut(end))),
      ...(end < text.length ? ["… ", gap(), at + 1 < merged.length ? " …" : ""] : []),
    ]);
    element.replaceChildren(...parts);
  };
  const [start, end] = from === "end" ? [text.length - length, text.length] : [0, length];
  show([[start, end]]);

  return hiding(element, ({ pattern }) => {
    /** @type {[start: number, end: number][]} */
    const around = [];
    for (const { index, 0: found } of text.matchAll(pattern)) {
      if (index < start || index + found.length > end)
        around.push([index - AROUND_MATCH, index + found.length + AROUND_MATCH]);
      if (around.length >= MOST_MARKS) break;
    }
    if (around.length === 0 || !element.querySelector(".expand")) return false;
    if (text.length <= OPENED_WHOLE) showAll();
    else show([[start, end], ...around]);
    return true;
  });
};
