/** @import { PageRun, View } from "./types.d.ts" */
import { bodyViews } from "./body-section.js";
import { bodyText } from "./body-text.js";
import { h, scrolling } from "./dom.js";

/**
 * Each stream scrolls by itself and starts at its end, so that a long log doesn't bury the other's last words.
 * @type {(run: PageRun) => View}
 */
export const outputView = (run) => {
  const element = h("main.output");
  /** @type {string | undefined} */
  let builtFor;
  return {
    element,
    follows: ["query"],
    show({ query }) {
      if (builtFor === undefined || (query !== "" && query !== builtFor)) {
        const sections = Object.entries(run.output).map(([stream, body]) => {
          const [heading, content] = bodyViews(stream, body, bodyText(run, body), "end");
          return h("section", heading, body.size > 0 && scrolling("div.pane", stream, content));
        });
        element.replaceChildren(...sections);
        for (const pane of element.querySelectorAll(".pane:has(> pre)")) pane.scrollTop = pane.scrollHeight;
      }
      builtFor = query;
      return element;
    },
  };
};
