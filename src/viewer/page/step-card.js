/** @import { Block, ChatMessage, Child, PageCall, PageRun, Turn } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { batched, clipped, fold, h, withAttributes } from "./dom.js";
import { treeOrText } from "./json-tree.js";
import { link } from "./place.js";
import { compact, estimate, gistOf, hasFailed, kindOf, plural, titleOf } from "./wording.js";

/** @type {(speaker: string, ...content: Child[]) => HTMLElement} */
export const speech = (speaker, ...content) =>
  h(`div.speech.by-${speaker}`, h("div.speaker", speaker), h("div.said", ...content));

/** @type {(name: string, input: string) => HTMLElement} */
const toolCallBox = (name, input) => h("div.box.invocation", h("div.box-name", name), treeOrText(input, 800));

/** @type {(text: string, isError: boolean, name?: string) => HTMLElement} */
const resultBox = (text, isError, name) =>
  h(isError ? "div.box.failed" : "div.box", name && h("code.faint", name), clipped("pre", text || "(empty)", 500));

/**
 * Most APIs give a result only the id of its call.
 * @type {(blocks: readonly Block[]) => Map<string | undefined, string>}
 */
export const toolNames = (blocks) =>
  new Map(blocks.flatMap((block) => (block.kind === "tool-call" && block.id ? [[block.id, block.name]] : [])));

/** @type {(block: Block, names?: Map<string | undefined, string>) => HTMLElement} */
const blockView = (block, names) => {
  if (block.kind === "text") return clipped("p", block.text, 1500);
  if (block.kind === "reasoning") return clipped("p.reasoning", block.text || "(encrypted reasoning)", 400);
  if (block.kind === "tool-call") return toolCallBox(block.name, block.arguments);
  if (block.kind === "tool-result") return resultBox(block.text, block.isError, block.name ?? names?.get(block.id));
  return h("div.box", h("div.faint", block.type), clipped("pre", block.text, 500));
};

/** @type {(message: ChatMessage | undefined, names: Map<string | undefined, string>) => Child} */
export const messageView = (message, names) =>
  message && speech(message.role, ...message.blocks.map((block) => blockView(block, names)));

/**
 * The system prompt and the tools, where they differ from those of `before`.
 * @type {(run: PageRun, turn: Turn, before?: Turn) => Child[]}
 */
export const setupViews = (run, turn, before) => {
  const [system, tools = []] = [run.systems[turn.system], run.toolsets[turn.toolset]];
  const names = h("span.faint", tools.map(({ name }) => name).join(", "));
  const described = () =>
    tools.map(({ name, description, parameters }) =>
      h(
        "div.box.invocation",
        h("div.box-name", name),
        clipped("p", description, 400),
        parameters && fold([h("span.faint", "parameters")], () => [treeOrText(parameters, 800)]),
      ),
    );
  return [
    before?.system !== turn.system && system && speech("system", clipped("p", system, 400)),
    before?.toolset !== turn.toolset && tools.length > 0 && speech("tools", fold([names], described)),
  ];
};

/** @type {(turn: Turn) => Child[]} */
export const replyViews = ({ reply }) => [
  reply.blocks.length > 0 && speech("assistant", ...reply.blocks.map((block) => blockView(block))),
  reply.error && speech("error", h("p.failed", reply.error)),
];

/** @type {(call: PageCall) => string} */
const factsOf = ({ turn, duration, origin }) => {
  const { usage, firstToken, stop } = turn?.reply ?? {};
  const facts = [
    origin,
    turn && turn.thread > 1 && `conversation ${turn.thread}`,
    stop && !["end", "tool-call"].includes(stop.reason) && `stop: ${stop.raw}`,
    usage && `${compact(usage.input)} in${usage.cached ? ` (${compact(usage.cached)} cached)` : ""}`,
    usage && `${compact(usage.output)} out${usage.reasoning ? ` (${compact(usage.reasoning)} reasoning)` : ""}`,
    turn?.cost !== undefined && estimate(turn.cost),
    firstToken !== undefined && `first token ${formatDuration(firstToken)}`,
    formatDuration(duration),
  ];
  // A line may break only between facts.
  return facts.flatMap((fact) => (fact ? fact.replaceAll(" ", "\u00a0") : [])).join("\u00a0· ");
};

/**
 * One call of the conversation, with only what is new in it.
 * @type {(run: PageRun, side: string, call: PageCall) => HTMLElement}
 */
export const stepCard = (run, side, call) => {
  const { seq, turn, tool, trouble, status, messages } = call;
  const head = h(
    "header",
    link("a.seq", { run: side, call: seq }, String(seq)),
    h("strong", titleOf(call)),
    kindOf(call) === "http" && link("a.gist", { run: side, call: seq, tab: "response" }, gistOf(call)),
    (!turn || hasFailed(call)) && h(hasFailed(call) ? "span.failed" : "span.faint", String(status ?? "")),
    h("span.facts", messages.length > 0 && `${plural(messages.length, "message")} · `, factsOf(call)),
  );
  const before = run.calls[(turn?.previous ?? 0) - 1]?.turn;
  const names = toolNames(before?.reply.blocks ?? []);
  const card = h(
    `article.step.${kindOf(call)}`,
    head,
    ...run.oddities.filter(({ calls }) => calls.at(-1) === seq).map(({ message }) => h("p.remark", message)),
    ...(turn ? setupViews(run, turn, before) : []),
    turn && batched(turn.added, (index) => messageView(run.messages[index], names)),
    ...(turn ? replyViews(turn) : []),
    tool && speech("mcp", toolCallBox(tool.name, tool.arguments)),
    tool?.result !== undefined && speech("result", resultBox(tool.result, tool.isError)),
    ...(call.excerpts ?? []).map(([label, text]) =>
      h("div.speech", h("div.speaker", label), h("div.said", resultBox(text, false))),
    ),
    trouble && speech("error", h("p.failed", trouble)),
  );
  return withAttributes(card, { "data-call": seq });
};
