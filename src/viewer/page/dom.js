/** @import { Child } from "./types.d.ts" */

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
 * A part of the page that scrolls, and that the keyboard can reach to scroll it.
 * @type {(spec: string, label: string, ...children: Child[]) => HTMLElement}
 */
export const scrolling = (spec, label, ...children) =>
  withAttributes(h(`${spec}.scroller`, ...children), { tabindex: 0, role: "region", "aria-label": label });
