/** @import { PageCall, PageRun } from "./types.d.ts" */
import { button, h } from "./dom.js";
import { stepCard } from "./step-card.js";

const REACH = 20;

/**
 * The calls around the chosen one. More are built as the reader nears either end.
 * @type {(run: PageRun, side: string, calls: readonly PageCall[], chosen: PageCall, onGrow: () => void) => HTMLElement}
 */
export const conversation = (run, side, calls, chosen, onGrow) => {
  const at = calls.indexOf(chosen);
  let [from, to] = [Math.max(0, at - REACH), at + REACH];
  /** @type {(start: number, end: number) => HTMLElement[]} */
  const cards = (start, end) => calls.slice(start, end).map((call) => stepCard(run, side, call));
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
    onGrow();
  };
  const element = h("div.conversation", earlier, ...cards(from, to), later);
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { isIntersecting, target } of entries)
        if (isIntersecting) (target === later ? later : earlier).click();
    },
    { root: element, rootMargin: "300px" },
  );
  for (const end of [earlier, later]) watcher.observe(end);
  grown();
  return element;
};
