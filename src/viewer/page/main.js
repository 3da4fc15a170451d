/** @import { PageData, View } from "./types.d.ts" */
import { callsView } from "./calls-view.js";
import { diffView } from "./diff-view.js";
import { button, h, withAttributes } from "./dom.js";
import { filesView } from "./files-view.js";
import { KEY_ALIASES, keysHelp } from "./keys.js";
import { masthead } from "./masthead.js";
import { outputView } from "./output-view.js";
import { readPlace, tabLink } from "./place.js";

/** @type {PageData} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
const [runA, runB] = page.runs;

/** @type {Map<string, View>} */
const views = new Map();
/** @type {View | undefined} */
let current;

const [summary, viewTabs, stage, help] = [h("header.masthead"), h("nav.tabs"), h("div.stage"), keysHelp()];
const searchBox = withAttributes(document.createElement("input"), {
  type: "search",
  placeholder: "Search  /",
  "aria-label": "Search",
});

/** @returns {void} */
function render() {
  const place = readPlace(runB ? "diff" : "calls");
  const run = (place.run === "b" && runB) || runA;
  const compared = place.view === "diff" && page.diff && runB && { diff: page.diff, other: runB };
  const files = place.view === "files" && run.files;
  const kind = compared ? "diff" : files ? "files" : place.view === "output" ? "output" : "calls";
  const key = `${kind} ${place.run}`;
  current = views.get(key);
  if (compared) current ??= diffView(compared.diff, [runA, compared.other]);
  if (files) current ??= filesView(files);
  current ??= kind === "output" ? outputView(run) : callsView(run, place.run);
  views.set(key, current);

  document.title = compared ? `${runA.name} and ${compared.other.name}` : run.name;
  const heading = compared ? [h("div.identity", h("h1", document.title))] : masthead(run);
  summary.replaceChildren(h("div", ...heading));
  const runTabs = (runB ? ["a", "b"] : ["a"]).flatMap((side) =>
    ["calls", "output", ...((side === "b" ? runB : runA)?.files ? ["files"] : [])].map((view) =>
      tabLink(runB ? `${view} ${side.toUpperCase()}` : view, { view, run: side }, key === `${view} ${side}`),
    ),
  );
  viewTabs.replaceChildren(...(runB ? [tabLink("diff", { view: "diff" }, kind === "diff")] : []), ...runTabs);
  searchBox.hidden = kind === "diff";
  if (!current.element.isConnected) stage.replaceChildren(current.element);
  current.show({ ...place, view: kind }, searchBox.value);
}

/** @returns {void} */
function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/**
 * @param {string} key
 * @returns {boolean} Whether the key meant something.
 */
function press(key) {
  const isTyping = document.activeElement === searchBox;
  if (key === "Escape" && (isTyping || searchBox.value)) {
    searchBox.value = "";
    searchBox.blur();
    render();
  } else if (isTyping && key === "Enter") searchBox.blur();
  else if (isTyping) return false;
  else if (key === "/") searchBox.focus();
  else if (key === "t") switchTheme();
  else if (key === "?") help.togglePopover();
  else return current?.press?.(KEY_ALIASES[key] ?? key) ?? false;
  return true;
}

const tools = [
  searchBox,
  button("Theme", switchTheme),
  withAttributes(
    button("Keys", () => help.togglePopover()),
    { class: "roomy" },
  ),
];
document.body.append(summary, h("div.toolbar", viewTabs, ...tools), stage, help);
searchBox.addEventListener("input", render);
addEventListener("hashchange", render);
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event.key)) event.preventDefault();
});
render();
