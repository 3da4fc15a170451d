/** @import { PageBody, PageRun } from "./types.d.ts" */

const REMEMBERED = 32;

/** @type {Map<PageBody, string>} */
const rebuilt = new Map();

/**
 * Puts a body together from its pieces and the bodies that they refer to.
 * @type {(body: PageBody, numbered: (base: number) => PageBody | undefined) => string}
 */
const joinedPieces = (body, numbered) => {
  const chain = [];
  /** @type {PageBody | undefined} */
  let next = body;
  while (next && !rebuilt.has(next)) {
    chain.push(next);
    next = next.base ? numbered(next.base) : undefined;
  }
  let text = (next && rebuilt.get(next)) ?? "";
  for (const { pieces } of chain.reverse()) {
    const base = text;
    text = pieces.map((piece) => (typeof piece === "string" ? piece : base.substr(...piece))).join("");
  }
  if (body.base) rebuilt.set(body, text);
  const [oldest] = rebuilt.keys();
  if (oldest && rebuilt.size > REMEMBERED) rebuilt.delete(oldest);
  return text;
};

/** @type {(run: PageRun, body: PageBody) => string} */
export const bodyText = (run, body) => joinedPieces(body, (base) => run.calls[base - 1]?.request.body);

/**
 * Has each long text put together whenever its place is read.
 * @type {(run: PageRun) => void}
 */
export const placeLongTexts = ({ longTexts, systems, messages }) => {
  for (const { place, body } of longTexts) {
    const get = () => joinedPieces(body, (base) => longTexts[base - 1]?.body) + (body.note ? `\n[${body.note}]` : "");
    if (place[0] === "systems") Object.defineProperty(systems, place[1], { get });
    else Object.defineProperty(messages[place[1]]?.blocks[place[2]], "text", { get });
  }
};
