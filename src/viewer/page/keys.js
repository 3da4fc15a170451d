import { h, withAttributes } from "./dom.js";

/** @type {Record<string, string>} */
export const KEY_ALIASES = { ArrowDown: "j", ArrowUp: "k", ArrowLeft: "h", ArrowRight: "l" };

/** They scroll the pane that has the focus. */
export const SCROLLING_KEYS = ["ArrowDown", "ArrowUp", "PageDown", "PageUp", "Home", "End", " "];

const KEYS = [
  ["j k ↓ ↑", "Next or previous call"],
  ["n p", "Next or previous odd spot, difference or match"],
  ["h l ← →", "Previous or next tab"],
  ["g G", "First or last call"],
  ["Tab", "From the list to the call, where ↓ ↑ scroll"],
  ["/", "Search; Enter goes to the next match, Esc ends it"],
  ["t", "Light or dark"],
  ["?", "These keys"],
];

/** @type {() => HTMLElement} */
export const keysHelp = () => {
  const rows = KEYS.flatMap(([keys = "", meaning]) => [
    h("dt", ...keys.split(" ").map((key) => h("kbd", key))),
    h("dd", meaning),
  ]);
  return withAttributes(h("div.keys", h("h2", "Keys"), h("dl", ...rows)), { popover: "auto" });
};
