/** @import { PageBody } from "./types.d.ts" */
import { button, h } from "./dom.js";
import { clipped } from "./folding.js";
import { jsonGroupOf, treeOrRaw } from "./json-tree.js";
import { byteSize } from "./wording.js";

export const RAW_AT_ONCE = 100_000;

/**
 * What is on the screen may be clipped, or have hidden characters spelled out. This copies the text itself.
 * @type {(text: string, isPart: boolean) => HTMLElement}
 */
export const copyButton = (text, isPart) => {
  const label = isPart ? "Copy this part" : "Copy";
  return button(label, async (self) => {
    try {
      await navigator.clipboard.writeText(text);
      self.textContent = "Copied";
      self.addEventListener("blur", () => self.replaceChildren(label), { once: true });
    } catch {
      self.textContent = "The browser doesn't let this page copy";
    }
  });
};

/**
 * A body's heading and its content. A long text shows its start or its end.
 * @type {(title: string, body: PageBody, text: string, from?: "start" | "end") => [HTMLElement, HTMLElement]}
 */
export const bodyViews = (title, { size, note }, text, from = "start") => {
  const root = jsonGroupOf(text);
  const raw = () => clipped("pre", text, RAW_AT_ONCE, from);
  const { element, toggle } = root ? treeOrRaw(root, text, raw) : { element: raw(), toggle: undefined };
  const actions = h("span.facts.actions", toggle, text && copyButton(text, note !== undefined));
  const heading = h("h2", title, h("span.faint", size > 0 ? byteSize(size) : "empty"), actions);
  return [h("div", heading, note && h("p.remark", note)), element];
};
