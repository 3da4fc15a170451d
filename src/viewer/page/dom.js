/** @import { Child } from "./types.d.ts" */

const BATCH = 200;
const CLIPPED_LINES = 10;
/** Characters that can't be seen, or that reorder the text around them. A model reads them all the same. */
const UNSEEN =
  /(\r(?!\n)|[^\P{Cc}\t\n\r]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}])/u;

/** @type {(character: string) => string} */
const escapeOf = (character) => {
  const hex = (character.codePointAt(0) ?? 0).toString(16).padStart(4, "0");
  return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex}`;
};

/**
 * The only way that content enters the page: a string is always a text node.
 * @param {string} spec A tag and its classes, as in `div.row.selected`.
 * @param {Child[]} children
 * @returns {HTMLElement}
 */
export function h(spec, ...children) {
  const [tag = "div", ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const child of children) {
    if (typeof child === "string") appendText(element, child);
    else if (child) element.append(child);
  }
  return element;
}

/** @type {(element: HTMLElement, text: string) => void} */
const appendText = (element, text) => {
  for (const [at, part] of text.split(UNSEEN).entries())
    if (part) element.append(at % 2 === 0 ? part : h("span.unseen", escapeOf(part)));
};

/** @type {<T extends Element>(element: T, attributes: Record<string, string | number | boolean>) => T} */
export const withAttributes = (element, attributes) => {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
};

/** @type {(label: string, action: (button: HTMLElement) => void) => HTMLElement} */
export const button = (label, action) => {
  const element = h("button", label);
  element.addEventListener("click", () => action(element));
  return element;
};

/**
 * A disclosure whose content is built when it is first opened.
 * @type {(summary: Child[], content: () => Child[], open?: boolean) => HTMLElement}
 */
export const fold = (summary, content, open = false) => {
  const details = h("details", h("summary", ...summary));
  const fill = () => {
    if (details.childElementCount === 1) details.append(h("div.folded", ...content()));
  };
  details.addEventListener("toggle", fill);
  details.toggleAttribute("open", open);
  if (open) fill();
  return details;
};

/**
 * The first of many items, and a button for the next ones.
 * @type {<T>(items: readonly T[], render: (item: T, index: number) => Child, from?: number) => HTMLElement}
 */
export const batched = (items, render, from = 0) => {
  const next = from + BATCH;
  return h(
    "div",
    ...items.slice(from, next).map((item, index) => render(item, from + index)),
    next < items.length &&
      button(`Show more (${items.length - next} left)`, (more) => more.replaceWith(batched(items, render, next))),
  );
};

/**
 * About `limit` characters, and a button for the rest. A short line takes the room of a full one.
 * @type {(spec: string, text: string, limit: number) => HTMLElement}
 */
export const clipped = (spec, text, limit) => {
  const start = text
    .slice(0, limit)
    .split("\n", Math.max(CLIPPED_LINES, limit / 50))
    .join("\n")
    .replace(/\p{Surrogate}$|\r$/u, "");
  if (text.length <= start.length * 1.25 + CLIPPED_LINES) return h(spec, text);
  const label = `Show all ${text.length.toLocaleString("en")} characters`;
  const expand = button(label, () => element.replaceChildren(h("span", text)));
  const element = h(spec, `${start}… `, withAttributes(expand, { class: "expand" }));
  // Search opens the clipped texts that hide a match.
  hiddenTexts.set(expand, text);
  return element;
};

/** @type {WeakMap<Element, string>} */
export const hiddenTexts = new WeakMap();
