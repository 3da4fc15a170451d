/** @import { Child } from "./types.d.ts" */

const BATCH = 200;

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
  for (const child of children) if (child) element.append(child);
  return element;
}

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

/** @type {(spec: string, text: string, limit: number) => HTMLElement} */
export const clipped = (spec, text, limit) => {
  if (text.length <= limit * 1.25) return h(spec, text);
  const label = `Show all ${text.length.toLocaleString("en")} characters`;
  const expand = button(label, () => element.replaceChildren(text));
  const element = h(spec, `${text.slice(0, limit)}… `, withAttributes(expand, { class: "expand" }));
  // Search opens the clipped texts that hide a match.
  hiddenTexts.set(expand, text);
  return element;
};

/** @type {WeakMap<Element, string>} */
export const hiddenTexts = new WeakMap();
