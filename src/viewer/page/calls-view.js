/** @import { Child, PageCall, PageRun, Place, View } from "./types.d.ts" */
import { detailTabs } from "./call-detail.js";
import { contextChart } from "./context-chart.js";
import { conversation } from "./conversation.js";
import { batched, h, withAttributes } from "./dom.js";
import { goTo, link, tabLink } from "./place.js";
import { callsMatching, markMatches } from "./search.js";
import { waterfall } from "./waterfall.js";

/** @type {(run: PageRun, side: string) => Child} */
const oddSpots = ({ oddities, notes }, side) => {
  const count = oddities.length + notes.length;
  const spots = batched(oddities, ({ message, calls }) => {
    const links = calls.slice(0, 6).map((call) => link("a.chip", { run: side, call }, String(call)));
    return h("div.spot", link("a", { run: side, call: calls.at(-1) }, message), h("span.chips", ...links));
  });
  const list = h("div.spots", ...notes.map((note) => h("div.spot", note)), spots);
  return count > 0 && h("section.oddities", h("h2", "Odd spots", h("span.faint", String(count))), list);
};

/**
 * The overview of one run beside the chosen call.
 * @param {PageRun} run
 * @param {string} side
 * @returns {View}
 */
export function callsView(run, side) {
  const odd = new Set(run.oddities.flatMap(({ calls }) => calls));
  const [timeline, chart] = [waterfall(run, odd), contextChart(run)];
  const [tabBar, pane] = [h("nav.tabs"), h("div.pane")];
  let [calls, query, tabNames] = [callsMatching(run, ""), "", ["conversation"]];
  /** @type {Place} */
  let place = { view: "calls", run: side, call: 0, tab: "conversation" };
  const none = run.calls.length > 0 ? "This run made only routine calls, such as a login." : "This run made no calls.";
  const mark = () => markMatches(pane, query);

  /** @type {(call: PageCall) => void} */
  const showInConversation = (call) => {
    const card = () => pane.querySelector(`[data-call="${call.seq}"]`);
    if (!card()) pane.replaceChildren(conversation(run, side, calls.includes(call) ? calls : run.calls, call, mark));
    pane.querySelector(".selected")?.classList.remove("selected");
    const chosen = card();
    chosen?.classList.add("selected");
    // Not scrollIntoView, which on a narrow screen would scroll the overview away too.
    chosen?.parentElement?.scrollBy(0, chosen.getBoundingClientRect().top - pane.getBoundingClientRect().top);
  };

  /** @type {(call: PageCall) => void} */
  const showCall = (call) => {
    const tabs = detailTabs(run, call);
    const build = tabs.get(place.tab);
    tabNames = ["conversation", ...tabs.keys()];
    tabBar.replaceChildren(
      ...tabNames.map((tab) => tabLink(tab, { ...place, tab }, tab === (build ? place.tab : "conversation"))),
      withAttributes(link("a.facts.roomy", place, `Call ${call.seq}`), { title: "A link to this call" }),
    );
    if (build) pane.replaceChildren(h("div.detail", ...build()));
    else showInConversation(call);
  };

  /** @type {Record<string, () => PageCall | undefined>} */
  const moves = {
    j: () => calls.find(({ seq }) => seq > place.call),
    k: () => calls.findLast(({ seq }) => seq < place.call),
    n: () => calls.find(({ seq }) => seq > place.call && odd.has(seq)),
    p: () => calls.findLast(({ seq }) => seq < place.call && odd.has(seq)),
    g: () => calls[0],
    G: () => calls.at(-1),
  };

  return {
    element: h("main.calls", h("aside", oddSpots(run, side), chart.element, timeline.element), h("div", tabBar, pane)),
    show(asked, askedQuery) {
      let call = run.calls[asked.call - 1];
      if (askedQuery !== query) {
        [query, calls] = [askedQuery, callsMatching(run, askedQuery)];
        pane.replaceChildren();
        if (call && !calls.includes(call)) call = undefined;
      }
      call ??= calls[0];
      place = { ...asked, call: call?.seq ?? 0 };
      timeline.show(calls, place);
      chart.show(place);
      if (call) showCall(call);
      else pane.replaceChildren(h("p.empty", query ? "No call matches." : none));
      if (!call) tabBar.replaceChildren();
      mark();
    },
    press(key) {
      const turn = { h: -1, l: 1 }[key];
      const tab = turn && tabNames.at((Math.max(0, tabNames.indexOf(place.tab)) + turn) % tabNames.length);
      if (tab) goTo({ ...place, tab });
      else if (moves[key]) goTo({ ...place, call: moves[key]()?.seq ?? place.call });
      return Boolean(tab || moves[key]);
    },
  };
}
