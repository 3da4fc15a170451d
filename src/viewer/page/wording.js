/** @import { PageCall, PageRun, Turn } from "./types.d.ts" */
import { formatDollars } from "../../model/dollars.js";

/** @type {(count: number) => string} `12,345`. Starting `Intl` for it would slow the opening of every page. */
export const exact = (count) => String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");

/** @type {(count: number, noun: string) => string} */
export const nounFor = (count, noun) => (count === 1 ? noun : `${noun}s`);

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${exact(count)} ${nounFor(count, noun)}`;

/** @type {(size: number) => string} */
export const byteSize = (size) =>
  size < 1000 ? `${size} B` : size < 1e6 ? `${(size / 1000).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;

/** @type {(dollars: number) => string} */
export const estimate = (dollars) => `≈ ${formatDollars(dollars)}`;

/** @type {(run: PageRun, turn: Turn) => Turn | undefined} The turn that this one goes on from. */
export const earlierTurn = ({ calls }, { previous = 0, previousPart = 0 }) => calls[previous - 1]?.turns[previousPart];

/** @type {(call: PageCall) => "model" | "tool" | "http"} */
export const kindOf = ({ turns, tool }) => (turns.length > 0 ? "model" : tool ? "tool" : "http");

/** @type {(call: PageCall) => boolean} */
export const hasFailed = ({ isError, trouble, tool, turns }) =>
  Boolean(isError || trouble || tool?.isError || turns.some(({ reply }) => reply.error));

/** @type {(call: PageCall) => string} */
export const titleOf = ({ turns: [turn], tool, method }) =>
  turn ? (turn.reply.model ?? turn.reply.provider) : (tool?.name ?? method);

/**
 * For a narrow column, where a dated name would leave no room for what the model did.
 * @type {(call: PageCall) => string}
 */
export const shortTitleOf = (call) =>
  call.turns.length > 0 ? titleOf(call).replace(/^.*\/|[-@]20\d\d-?\d\d-?\d\d.*$/gs, "") : titleOf(call);

/**
 * What the call did, in a few words.
 * @type {(call: PageCall) => string}
 */
export const gistOf = ({ turns, tool, url }) => {
  const turn = turns.at(-1);
  if (!turn) return (tool?.arguments ?? url.replace(/^\w+:\/\//, "")).slice(0, 200);
  const { blocks, error } = turn.reply;
  const names = blocks.flatMap((block) => (block.kind === "tool-call" ? [block.name] : []));
  const said = error ?? blocks.find((block) => block.kind === "text")?.text ?? "";
  const did = names.length > 0 ? `→ ${names.join(", ")}` : said.slice(0, 200);
  return turns.length > 1 ? `${turns.length} turns · ${did}` : did;
};
