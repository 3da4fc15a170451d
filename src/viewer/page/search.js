// Which parts of a run hold a text. marks.js then shows it in the part that is open.
/** @import { Block, FileEdit, Hit, PageCall, PageRun, PageSide, Place, Turn } from "./types.d.ts" */
import { bodyText } from "./body-text.js";
import { earlierTurn } from "./wording.js";

/** In the order in which a search goes through them. */
const [SEARCHED_VIEWS, SEARCHED_TABS] = [
  ["calls", "output", "files"],
  ["conversation", "request", "response", "context", "chunks", "messages"],
];

/** @type {(character: string) => string[]} As JSON, JSON within JSON, and a URL spell it. */
const escapedSpellings = (character) => [
  character
    .split("")
    .map((unit) => `\\\\{1,8}u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join(""),
  Array.from(new TextEncoder().encode(character), (byte) => `%${byte.toString(16).padStart(2, "0")}`).join(""),
];

/**
 * Finds the text in any letter case, and where it is escaped: `Zürich` is also `Z\u00fcrich` and `Z%C3%BCrich`.
 * @type {(query: string) => RegExp}
 */
export const patternOf = (query) => {
  const parts = Array.from(query, (character) => {
    if (/\w/.test(character)) return character;
    const plain = character.replace(/[\\^$.*+?()[\]{}|]/, "\\$&");
    const cases = new Set([character, character.toLowerCase(), character.toUpperCase()]);
    return `(?:${[/["/\\]/.test(character) ? `\\\\{0,7}${plain}` : plain, ...[...cases].flatMap(escapedSpellings)].join("|")})`;
  });
  return new RegExp(parts.join(""), "gi");
};

/** @type {(pattern: RegExp, texts: Iterable<string | undefined>) => boolean} */
const isIn = (pattern, texts) => {
  for (const text of texts) if (text && text.search(pattern) >= 0) return true;
  return false;
};

/** @type {(block: Block) => string[]} */
const blockTexts = (block) => (block.kind === "tool-call" ? [block.name, block.arguments] : [block.text]);

/** @type {(run: PageRun, indexes: readonly number[]) => string[]} */
const messageTexts = ({ messages }, indexes) => indexes.flatMap((at) => messages[at]?.blocks.flatMap(blockTexts) ?? []);

/**
 * What a turn adds to the one before it.
 * @param {PageRun} run
 * @param {Turn} turn
 * @returns {Generator<string | undefined>}
 */
function* turnTexts(run, turn) {
  const before = earlierTurn(run, turn);
  if (before?.system !== turn.system) yield run.systems[turn.system];
  if (before?.toolset !== turn.toolset)
    for (const { name, description, parameters } of run.toolsets[turn.toolset] ?? [])
      yield* [name, description, parameters];
  yield* messageTexts(run, turn.added);
  yield* [...turn.reply.blocks.flatMap(blockTexts), turn.reply.error];
}

/**
 * The tabs of a call that hold a match. What one tab shows isn't found again in another form in the next, and a turn
 * is found by what it adds, not by all that it resends.
 * @type {(run: PageRun, call: PageCall, pattern: RegExp) => string[]}
 */
const tabsMatching = (run, call, pattern) => {
  const { turns, unanswered = [], tool, request, response, messages, excerpts = [], trouble } = call;
  const inTurns =
    turns.some((turn) => isIn(pattern, turnTexts(run, turn))) || isIn(pattern, messageTexts(run, unanswered));
  /** @type {(side: PageSide, isResent?: boolean) => boolean} */
  const inSide = ({ line, headers, trailers, body }, isResent) =>
    isIn(pattern, [line, ...[...headers, ...trailers].map((header) => header.join(": "))]) ||
    (!inTurns && !isResent && isIn(pattern, [bodyText(run, body)]));
  const tabs = [
    inTurns && "conversation",
    inSide(request, turns[0]?.previous !== undefined) && "request",
    response && inSide(response) && "response",
    !inTurns && messages.some(({ body }) => isIn(pattern, [bodyText(run, body)])) && "messages",
  ].flatMap((tab) => tab || []);
  const told = [trouble, tool?.name, tool?.arguments, tool?.result, ...excerpts.map(([, text]) => text)];
  return tabs.length === 0 && isIn(pattern, told) ? ["conversation"] : tabs;
};

/** @type {(edit: FileEdit, pattern: RegExp) => boolean} */
export const editMatches = ({ path, lines }, pattern) => isIn(pattern, [path, ...lines]);

/** @type {{ run?: PageRun, query?: string, hits: readonly Hit[] }} */
let lastSearch = { hits: [] };

/** @type {(run: PageRun, query: string) => readonly Hit[]} */
export const hitsOf = (run, query) => {
  if (!query) return [];
  if (lastSearch.run === run && lastSearch.query === query) return lastSearch.hits;
  const pattern = patternOf(query);
  /** @type {Hit[]} */
  const hits = run.calls.flatMap((call) =>
    tabsMatching(run, call, pattern).map((tab) => ({ view: "calls", call: call.seq, tab })),
  );
  if (Object.values(run.output).some((body) => isIn(pattern, [bodyText(run, body)]))) hits.push({ view: "output" });
  if (run.files?.edits.some((edit) => editMatches(edit, pattern))) hits.push({ view: "files" });
  lastSearch = { run, query, hits };
  return hits;
};

/**
 * Negative if the hit comes before the place, and 0 if it is there.
 * @type {(hit: Hit, place: Place) => number}
 */
export const compareHit = ({ view, call, tab }, place) =>
  SEARCHED_VIEWS.indexOf(view) - SEARCHED_VIEWS.indexOf(place.view) ||
  (call ?? place.call) - place.call ||
  SEARCHED_TABS.indexOf(tab ?? place.tab) - SEARCHED_TABS.indexOf(place.tab);
