/** @import { PageCall, PageRun } from "./types.d.ts" */
import { button, h } from "./dom.js";
import { currentPlace, goTo } from "./place.js";
import { stepCard } from "./step-card.js";

const REACH = 20;

/**
 * A click anywhere in a call makes it the one that the tabs are about.
 * @type {(event: MouseEvent) => void}
 */
const choose = (event) => {
  // The target may be a button that has taken itself out of the page by now.
  const path = event.composedPath().filter((part) => part instanceof HTMLElement);
  const [call = 0, turn = 0] = ["call", "turn"].map((name) =>
    Number(path.find(({ dataset }) => name in dataset)?.dataset[name] ?? 0),
  );
  const place = currentPlace();
  if (call && (call !== place.call || turn !== place.turn)) goTo({ call, turn, tab: "conversation" }, "point");
};

/**
 * The calls around the chosen one. More are built as the reader nears either end of `pane`.
 * @type {(run: PageRun, calls: readonly PageCall[], chosen: PageCall, pane: HTMLElement) => HTMLElement}
 */
export const conversation = (run, calls, chosen, pane) => {
  const at = calls.indexOf(chosen);
  let [from, to] = [Math.max(0, at - REACH), at + REACH];
  /** @type {(start: number, end: number) => HTMLElement[]} */
  const cards = (start, end) => calls.slice(start, end).map((call) => stepCard(run, call));
  const earlier = button("Earlier calls", () => {
    const start = Math.max(0, from - REACH);
    earlier.after(...cards(start, from));
    from = start;
    grown();
  });
  const later = button("Later calls", () => {
    later.before(...cards(to, to + REACH));
    to += REACH;
    grown();
  });
  const grown = () => {
    earlier.hidden = from === 0;
    later.hidden = to >= calls.length;
  };
  const element = h("div.conversation", earlier, ...cards(from, to), later);
  element.addEventListener("click", choose);
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { isIntersecting, target } of entries)
        if (isIntersecting) (target === later ? later : earlier).click();
    },
    { root: pane, rootMargin: "300px" },
  );
  for (const end of [earlier, later]) watcher.observe(end);
  grown();
  return element;
};
