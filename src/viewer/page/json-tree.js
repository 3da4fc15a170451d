/** @import { Child, JsonGroup, JsonNode } from "./types.d.ts" */
import { button, h } from "./dom.js";
import { batched, clipped, fold, hiding, once } from "./folding.js";
import { plural } from "./wording.js";

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}"]+/g;
const OPEN_DEPTH = 5;
const OPEN_ITEMS = 12;

/**
 * Unlike `JSON.parse`, this keeps every digit, the order of members and repeated names.
 * @type {(text: string) => JsonGroup | undefined}
 */
export const jsonGroupOf = (text) => {
  /** @type {JsonGroup[]} */
  const open = [{ isList: true, items: [], source: "" }];
  /** @type {number[]} */
  const starts = [];
  try {
    JSON.parse(text);
    for (const { 0: token, index } of text.matchAll(JSON_TOKEN)) {
      const group = token === "[" || token === "{" ? { isList: token === "[", items: [], source: "" } : undefined;
      const closed = token === "]" || token === "}" ? open.pop() : undefined;
      if (closed) closed.source = text.slice(starts.pop(), index + 1);
      else open.at(-1)?.items.push(group ?? token);
      if (!group) continue;
      open.push(group);
      starts.push(index);
    }
  } catch {
    return undefined;
  }
  const root = open[0]?.items[0];
  return typeof root === "object" ? root : undefined;
};

/** @type {(root: JsonGroup) => HTMLElement} */
const jsonTree = (root) => h("div.json", root.items.length > 0 ? jsonMembers(root, 0) : jsonLine("", root, 0));

/** @type {(node: JsonNode | undefined) => string | undefined} */
const sourceOf = (node) => (typeof node === "object" ? node.source : node);

/** @type {(group: JsonGroup, depth: number) => HTMLElement} */
const jsonMembers = ({ isList, items }, depth) => {
  const values = isList ? items : items.filter((_, at) => at % 2 === 1);
  /** @type {(value: JsonNode, at: number) => HTMLElement} */
  const member = (value, at) => {
    const name = isList ? h("span.faint", `${at} `) : h("span.key", `${JSON.parse(String(items[at * 2]))}: `);
    return jsonLine(name, value, values.length > OPEN_ITEMS && isList ? OPEN_DEPTH : depth);
  };
  return batched(values, member, (at) => (isList ? sourceOf(values[at]) : `${items[at * 2]}: ${sourceOf(values[at])}`));
};

/** @type {(name: Child, node: JsonNode, depth: number) => HTMLElement} */
const jsonLine = (name, node, depth) => {
  if (typeof node === "string") {
    const isText = node.startsWith('"');
    return h("div.leaf", name, isText ? clipped("span.string", `"${JSON.parse(node)}"`, 400) : h("span.scalar", node));
  }
  const { isList, items } = node;
  if (items.length === 0) return h("div.leaf", name, isList ? "[]" : "{}");
  const size = isList ? `[${plural(items.length, "item")}]` : `{${plural(items.length / 2, "key")}}`;
  return fold([name, h("span.faint", size)], () => [jsonMembers(node, depth + 1)], depth < OPEN_DEPTH, node.source);
};

/**
 * A tree, and a button that switches to the text as it is written. So does a search for what only that text holds.
 * @type {(root: JsonGroup, text: string, build: () => HTMLElement) => { element: HTMLElement, toggle: HTMLElement }}
 */
export const treeOrRaw = (root, text, build) => {
  const [tree, raw] = [jsonTree(root), once(build)];
  const element = h("div", tree);
  /** @type {(isRaw: boolean) => boolean} */
  const show = (isRaw) => {
    element.replaceChildren(isRaw ? raw() : tree);
    toggle.textContent = isRaw ? "Tree" : "Raw";
    return isRaw;
  };
  const toggle = button("Raw", () => show(element.contains(tree)));
  hiding(element, ({ pattern, find }) => text.search(pattern) >= 0 && !find(tree) && find(raw()) && show(true));
  return { element, toggle };
};

/**
 * A tree if the text is JSON, and otherwise the text.
 * @type {(text: string, limit: number) => HTMLElement}
 */
export const treeOrText = (text, limit) => {
  const root = jsonGroupOf(text);
  const raw = () => clipped("pre", text, limit);
  return root ? treeOrRaw(root, text, raw).element : raw();
};
