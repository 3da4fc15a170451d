/** @import { PageBody, PageRun } from "./types.d.ts" */

const REMEMBERED = 32;

/** @type {Map<PageBody, string>} */
const rebuilt = new Map();

/**
 * Puts a body together from its pieces and the bodies that they refer to.
 * @type {(run: PageRun, body: PageBody) => string}
 */
export const bodyText = (run, body) => {
  const chain = [];
  /** @type {PageBody | undefined} */
  let next = body;
  while (next && !rebuilt.has(next)) {
    chain.push(next);
    next = next.base ? run.calls[next.base - 1]?.request.body : undefined;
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
