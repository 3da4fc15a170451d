/** @import { Block, ChatMessage, Child, PageCall, PageRun, Turn } from "./types.d.ts" */

import { formatDuration } from "../../model/duration.js";
import { h, withAttributes } from "./dom.js";
import { batched, clipped, fold } from "./folding.js";
import { treeOrText } from "./json-tree.js";
import { link } from "./place.js";
import { earlierTurn, estimate, exact, gistOf, hasFailed, kindOf, plural, titleOf } from "./wording.js";

/** @type {(speaker: string, ...content: Child[]) => HTMLElement} */
const speech = (speaker, ...content) =>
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

/** @type {(turn: Turn) => Child[]} */
const turnFacts = ({ thread, cost, reply: { usage, firstToken, stop } }) => [
  thread > 1 && `conversation ${thread}`,
  stop && !["end", "tool-call"].includes(stop.reason) && `stop: ${stop.raw}`,
  usage && `${exact(usage.input)} in${usage.cached ? ` (${exact(usage.cached)} cached)` : ""}`,
  usage && `${exact(usage.output)} out${usage.reasoning ? ` (${exact(usage.reasoning)} reasoning)` : ""}`,
  cost !== undefined && estimate(cost),
  firstToken !== undefined && `first token ${formatDuration(firstToken)}`,
];

/** @type {(facts: Child[]) => HTMLElement} A line may break only between facts. */
const factsView = (facts) =>
  h("span.facts", facts.flatMap((fact) => (fact ? String(fact).replaceAll(" ", "\u00a0") : [])).join("\u00a0· "));

/** @type {(run: PageRun, turn: Turn) => Child[]} */
const turnViews = (run, turn) => {
  const before = earlierTurn(run, turn);
  const names = toolNames(before?.reply.blocks ?? []);
  const added = batched(turn.added, (index) => messageView(run.messages[index], names));
  return [...setupViews(run, turn, before), added, ...replyViews(turn)];
};

/** @type {(run: PageRun, turn: Turn, number: number) => HTMLElement} One of the turns of a WebSocket. */
const numberedTurn = (run, turn, number) => {
  const took = turn.period && formatDuration(turn.period.end - turn.period.start);
  const head = h("header", h("span.seq", `turn ${number}`), factsView([...turnFacts(turn), took]));
  return withAttributes(h("section.turn", head, ...turnViews(run, turn)), { "data-turn": number });
};

/**
 * One call of the conversation, with only what is new in it.
 * @type {(run: PageRun, call: PageCall) => HTMLElement}
 */
export const stepCard = (run, call) => {
  const { seq, turns, tool, answers, trouble, status, messages, origin, duration } = call;
  const only = turns.length === 1 ? turns[0] : undefined;
  const head = h(
    "header",
    link("a.seq", { call: seq }, String(seq)),
    h("strong", titleOf(call)),
    kindOf(call) === "http" && link("a.gist", { call: seq, tab: "response" }, gistOf(call)),
    (turns.length === 0 || hasFailed(call)) && h(hasFailed(call) ? "span.failed" : "span.faint", String(status ?? "")),
    factsView([
      messages.length > 0 && plural(messages.length, "message"),
      origin,
      ...(only ? turnFacts(only) : []),
      formatDuration(duration),
    ]),
  );
  const card = h(
    `article.step.${kindOf(call)}`,
    head,
    ...run.oddities.filter(({ calls }) => calls.at(-1) === seq).map(({ message }) => h("p.remark", message)),
    ...(only ? turnViews(run, only) : turns.map((turn, at) => numberedTurn(run, turn, at + 1))),
    ...(call.unanswered ?? []).map((index) => messageView(run.messages[index], new Map())),
    answers !== undefined && speech("asks", link("a.way", { call: answers }, `for the reply to call ${answers}`)),
    tool && speech("mcp", toolCallBox(tool.name, tool.arguments)),
    tool?.result !== undefined && speech("result", resultBox(tool.result, tool.isError)),
    ...(call.excerpts ?? []).map(([label, text]) =>
      h("div.speech", h("div.speaker", label), h("div.said", resultBox(text, false))),
    ),
    trouble && speech("error", h("p.failed", trouble)),
  );
  return withAttributes(card, { "data-call": seq });
};
