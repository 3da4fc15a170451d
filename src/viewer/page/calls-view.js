/** @import { Child, PageCall, PageRun, Place, View } from "./types.d.ts" */
import { detailTabs } from "./call-detail.js";
import { contextChart } from "./context-chart.js";
import { conversation } from "./conversation.js";
import { h, scrolling } from "./dom.js";
import { failureBanner, oddSpots } from "./findings.js";
import { currentPlace, drawTabs, goTo, link } from "./place.js";
import { hitsOf } from "./search.js";
import { waterfall } from "./waterfall.js";
import { plural } from "./wording.js";

/** @type {(run: PageRun, asked: number) => Child} */
const noSuchCall = ({ calls }, asked) => {
  if (calls.length === 0) return h("p.empty", "This run made no calls.");
  if (!asked) return h("p.empty", "This run made only routine calls, such as a login.");
  const last = link("a.way", { call: calls.length }, "Go to the last one");
  return h("p.empty", `This run has no call ${asked}. It made ${plural(calls.length, "call")}. `, last);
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
  const [tabBar, pane] = [h("nav.tabs"), scrolling("div.pane", "The chosen call")];
  const detail = h("div", tabBar, pane);
  const firstShown = run.failure?.lastCalls.at(-1) ?? run.calls.find(({ isRoutine }) => !isRoutine)?.seq ?? 0;
  /** What the pane holds. */
  let built = { tab: "", query: "" };

  /** @type {(place: Place) => PageCall | undefined} */
  const callAt = ({ call }) => run.calls[(call || firstShown) - 1];
  /** @type {(chosen: PageCall | undefined) => PageCall[]} */
  const story = (chosen) => run.calls.filter((call) => !call.isRoutine || call === chosen);
  /** @type {(place: Place) => PageCall[]} */
  const listedAt = (place) => {
    const found = new Set(hitsOf(run, place.query).map(({ call }) => call));
    return place.query ? run.calls.filter(({ seq }) => found.has(seq)) : story(callAt(place));
  };
  /** @type {(seq: number) => Partial<Place>} During a search, a call opens at the tab that holds its match. */
  const wayTo = (seq) => {
    const { query, tab } = currentPlace();
    const hits = hitsOf(run, query).filter(({ call }) => call === seq);
    return { call: seq, ...(hits.find((hit) => hit.tab === tab) ?? hits[0]) };
  };

  /** @type {(call: PageCall, place: Place, isStill: boolean) => Element | undefined} */
  const showInConversation = (call, { turn, query }, isStill) => {
    const card = () => pane.querySelector(`[data-call="${call.seq}"]`) ?? undefined;
    // What a search has unfolded is folded again for the next one, and stays open when the search ends.
    const isStale = !card() || (query !== "" && query !== built.query);
    if (isStale) pane.replaceChildren(conversation(run, story(call), call, pane));
    built = { tab: "conversation", query };
    pane.querySelector(".selected")?.classList.remove("selected");
    const chosen = card();
    chosen?.classList.add("selected");
    const target = (turn > 1 && chosen?.querySelector(`[data-turn="${turn}"]`)) || chosen;
    if (target && (isStale || !isStill))
      pane.scrollBy(0, target.getBoundingClientRect().top - pane.getBoundingClientRect().top);
    return chosen;
  };

  /** @type {(call: PageCall, place: Place, isStill: boolean) => Element | undefined} */
  const showCall = (call, place, isStill) => {
    const tabs = detailTabs(run, call, place.turn);
    const build = tabs.get(place.tab);
    const current = build ? place.tab : "conversation";
    drawTabs(
      tabBar,
      ["conversation", ...tabs.keys()].map((tab) => [tab, { call: call.seq, tab }, tab === current]),
    );
    tabBar.append(h("span.facts", `Call ${call.seq}`));
    if (!build) return showInConversation(call, place, isStill);
    const tab = `${place.tab} ${call.seq} ${place.turn}`;
    if (tab !== built.tab || (place.query !== "" && place.query !== built.query)) {
      pane.replaceChildren(h("div.detail", ...build()));
      pane.scrollTop = 0;
    }
    built = { tab, query: place.query };
    return pane;
  };

  /** @type {Record<string, (calls: PageCall[], from: number) => PageCall | undefined>} */
  const moves = {
    j: (calls, from) => calls.find(({ seq }) => seq > from),
    k: (calls, from) => calls.findLast(({ seq }) => seq < from),
    n: (calls, from) => calls.find(({ seq }) => seq > from && odd.has(seq)),
    p: (calls, from) => calls.findLast(({ seq }) => seq < from && odd.has(seq)),
    g: (calls) => calls[0],
    G: (calls) => calls.at(-1),
  };

  const overview = h("aside", oddSpots(run, side), chart.element, timeline.element);
  return {
    element: h("main.calls", failureBanner(run, side), overview, detail),
    follows: ["call", "turn", "tab", "query"],
    show(place, isStill) {
      const call = callAt(place);
      timeline.show(listedAt(place), call, Boolean(place.query), wayTo);
      chart.show(call?.seq ?? 0, place.turn);
      // On a narrow screen the call lies below the overview.
      if (place.call && !isStill) detail.scrollIntoView({ block: "nearest" });
      if (call) return showCall(call, place, isStill);
      built = { tab: "", query: "" };
      tabBar.replaceChildren();
      pane.replaceChildren(h("div", noSuchCall(run, place.call)));
      return undefined;
    },
    press(key) {
      const place = currentPlace();
      const [call, turn] = [callAt(place), { h: -1, l: 1 }[key]];
      if (turn && call) {
        const names = ["conversation", ...detailTabs(run, call, place.turn).keys()];
        goTo({ call: call.seq, tab: names.at((Math.max(0, names.indexOf(place.tab)) + turn) % names.length) });
      }
      const next = moves[key]?.(listedAt(place), call?.seq ?? place.call);
      if (next) goTo(wayTo(next.seq));
      return Boolean(turn || moves[key]);
    },
  };
}
