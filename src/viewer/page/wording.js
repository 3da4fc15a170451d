/** @import { PageCall } from "./types.d.ts" */

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {(count: number) => string} */
export const compact = (count) => COMPACT.format(count).replace("K", "k");

/** @type {(count: number, noun: string) => string} */
export const plural = (count, noun) => `${count.toLocaleString("en")} ${count === 1 ? noun : `${noun}s`}`;

/** @type {(size: number) => string} */
export const byteSize = (size) =>
  size < 1000 ? `${size} B` : size < 1e6 ? `${(size / 1000).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`;

/** @type {(dollars: number) => string} */
export const estimate = (dollars) => `≈ $${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;

/** @type {(call: PageCall) => "model" | "tool" | "http"} */
export const kindOf = ({ turn, tool }) => (turn ? "model" : tool ? "tool" : "http");

/** @type {(call: PageCall) => boolean} */
export const hasFailed = ({ isError, trouble, tool, turn }) =>
  Boolean(isError || trouble || tool?.isError || turn?.reply.error);

/** @type {(call: PageCall) => string} */
export const titleOf = ({ turn, tool, method }) =>
  turn ? (turn.reply.model ?? turn.reply.provider) : (tool?.name ?? method);

/**
 * For a narrow column, where a dated name would leave no room for what the model did.
 * @type {(call: PageCall) => string}
 */
export const shortTitleOf = (call) =>
  call.turn ? titleOf(call).replace(/^.*\/|[-@]20\d\d-?\d\d-?\d\d.*$/gs, "") : titleOf(call);

/**
 * What the call did, in a few words.
 * @type {(call: PageCall) => string}
 */
export const gistOf = ({ turn, tool, url }) => {
  if (!turn) return (tool?.arguments ?? url.replace(/^\w+:\/\//, "")).slice(0, 200);
  const { blocks, error } = turn.reply;
  const names = blocks.flatMap((block) => (block.kind === "tool-call" ? [block.name] : []));
  if (names.length > 0) return `→ ${names.join(", ")}`;
  return (error ?? blocks.find((block) => block.kind === "text")?.text ?? "").slice(0, 200);
};
