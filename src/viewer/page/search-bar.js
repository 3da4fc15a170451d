/** @import { PageRun, Place } from "./types.d.ts" */
/** @import { Marked } from "./marks.js" */
import { button, h, withAttributes } from "./dom.js";
import { clearMarks, markMatches } from "./marks.js";
import { currentPlace, goTo } from "./place.js";
import { compareHit, hitsOf, patternOf } from "./search.js";
import { plural } from "./wording.js";

/**
 * The search box, with the count of matches and the way to the next one.
 * @param {() => PageRun} shownRun
 * @returns {{
 *   element: HTMLElement,
 *   box: HTMLInputElement,
 *   step: (direction: 1 | -1) => void,
 *   show: (place: Place, part: Element | undefined, isStill: boolean) => void,
 * }}
 */
export function searchBar(shownRun) {
  const box = withAttributes(document.createElement("input"), {
    type: "search",
    placeholder: "Search  /",
    "aria-label": "Search",
  });
  /** @type {Marked} */
  let marked = { at: 0, count: 0 };

  /** @type {(direction: 1 | -1) => void} */
  const step = (direction) => {
    const [place, match] = [currentPlace(), marked.at + direction];
    if (match >= 1 && match <= marked.count) return goTo({ match });
    const hits = hitsOf(shownRun(), place.query);
    const ordered = direction > 0 ? hits : hits.toReversed();
    const next = ordered.find((hit) => compareHit(hit, place) * direction > 0) ?? ordered[0];
    goTo({ ...next, match: direction > 0 ? 0 : -1 });
  };

  box.addEventListener("input", () => {
    const [place, query] = [currentPlace(), box.value];
    const hits = hitsOf(shownRun(), query);
    const found = hits.find((hit) => compareHit(hit, place) === 0) ?? hits[0];
    // Back leads to where the search began.
    goTo({ ...found, query }, !query ? "point" : place.query ? "replace" : "follow");
  });

  const count = withAttributes(h("span.faint"), { role: "status" });
  /** @type {(sign: string, label: string, direction: 1 | -1) => HTMLElement} */
  const arrow = (sign, label, direction) =>
    withAttributes(
      button(sign, () => step(direction)),
      { "aria-label": label, title: label },
    );
  const stepper = h("span.stepper", count, arrow("↑", "Previous match", -1), arrow("↓", "Next match", 1));
  const element = h("div.search", stepper, box);

  return {
    element,
    box,
    step,
    show(place, part, isStill) {
      const { query, match, view } = place;
      if (box.value !== query) box.value = query;
      element.hidden = view === "diff";
      stepper.hidden = !query;
      clearMarks();
      marked = query && part ? markMatches(part, patternOf(query), match, isStill) : { at: 0, count: 0 };
      const others = hitsOf(shownRun(), query).filter((hit) => compareHit(hit, place) !== 0).length;
      const position = `${marked.at} of ${marked.count}${marked.hasMore ? "+" : ""} here`;
      const inSight = marked.count > 0 ? position : others > 0 ? "None here" : "No match";
      count.textContent = others > 0 ? `${inSight} · ${plural(others, "other place")}` : inSight;
    },
  };
}
