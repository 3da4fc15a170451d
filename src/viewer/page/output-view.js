/** @import { PageRun, View } from "./types.d.ts" */
import { bodyText } from "./body-text.js";
import { bodySection } from "./call-detail.js";
import { h } from "./dom.js";
import { markMatches } from "./search.js";

/** @type {(run: PageRun) => View} */
export const outputView = (run) => {
  const sections = Object.entries(run.output).map(([stream, body]) => bodySection(stream, body, bodyText(run, body)));
  const element = h("main.output", h("div.detail", ...sections));
  return { element, show: (_, query) => markMatches(element, query) };
};
