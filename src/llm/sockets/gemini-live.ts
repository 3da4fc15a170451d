import type { Block, ChatMessage, Stop } from "../../model/conversation.ts";
import { chatMessage, joinedTexts, textBlocks, toolResult } from "../blocks.ts";
import type { Prompt } from "../dialect.ts";
import { type Fields, fieldsOf, isFields, listOf, spelled, stringOf } from "../fields.ts";
import { camelCased, gemini, geminiBill, geminiContent, hasCounts, searchQueries } from "../providers/gemini.ts";
import { readWith, type Said, type SocketDialect, type SocketTurn, type Talk, THIS_SESSION } from "./talk.ts";

const FILTERED = /PROHIBITED|SAFETY|BLOCKLIST|REJECTED/;
const SPEECH: Block = { kind: "other", type: "audio", text: "" };
const PICTURES: Block = { kind: "other", type: "video", text: "" };

/** What the program sent between two turns. */
class Input {
  readonly messages: ChatMessage[] = [];
  /** Sound and pictures stream in all the time, in many small pieces. */
  readonly media = new Set<Block>();
  transcript = "";
  /** The transcript began only after the reply had. */
  isLate = false;
  /** When the program last sent something that asks for a reply. */
  askedAt: number | undefined;

  /** A microphone that is merely on says nothing beside a message. */
  all(withMedia: boolean): ChatMessage[] {
    const isTold = this.messages.length > 0 || this.transcript !== "";
    const media = [...this.media].filter((block) => withMedia && (block !== SPEECH || !isTold));
    const live = [...textBlocks(this.transcript.trim()), ...media];
    return [...this.messages, ...(live.length > 0 ? [chatMessage("user", live)] : [])];
  }
}

interface Exchange {
  readonly input: Input;
  readonly start: number;
  end: number;
  firstContent?: number;
  readonly blocks: Block[];
  spoke?: true;
  readonly groundings: unknown[];
  stop?: Stop;
  usage?: Fields;
  /** The model is done with this turn: it said so, or the program has answered its tool calls. */
  isOver?: true;
  isComplete?: true;
}

/** The server keeps the conversation, and marks only where a turn ends. A tool call ends one too, as in every other API. */
export const geminiLive: SocketDialect = {
  provider: "gemini",
  api: "live",
  opens: ({ from, fields }) =>
    from === "program" ? typeof fieldsOf(fields.setup).model === "string" : isFields(fields.setupComplete),
  read: (messages) => readWith(new Reader(), messages),
};

class Reader {
  #setup: Prompt = { model: undefined, tools: [], messages: [] };
  #input = new Input();
  readonly #exchanges: Exchange[] = [];

  sent({ fields, time }: Said): void {
    const { setup, clientContent, realtimeInput, toolResponse } = camelCased(fields);
    if (isFields(setup))
      this.#setup = { ...gemini.prompt(setup, ""), model: stringOf(spelled(setup.model).replace(/^.*models\//s, "")) };
    const { text, audio, video, mediaChunks, activityEnd, audioStreamEnd } = camelCased(realtimeInput);
    const results = listOf(camelCased(toolResponse).functionResponses).map((functionResponse) => ({
      functionResponse,
    }));
    const contents = [
      ...listOf(fieldsOf(clientContent).turns),
      ...(stringOf(text) ? [{ parts: text }] : []),
      ...(results.length > 0 ? [{ parts: results }] : []),
    ];
    for (const { role, parts } of contents) this.#input.messages.push(chatMessage(role, geminiContent(parts)));
    if (contents.length > 0 || activityEnd || audioStreamEnd) this.#input.askedAt = time;
    if (audio) this.#input.media.add(SPEECH);
    if (video) this.#input.media.add(PICTURES);
    for (const chunk of listOf(mediaChunks)) this.#input.media.add(isSound(chunk) ? SPEECH : PICTURES);
    const last = this.#exchanges.at(-1);
    if (results.length > 0 && last?.stop?.reason === "tool-call") last.isOver = true;
  }

  received({ fields, time }: Said): void {
    const content = fieldsOf(fields.serverContent);
    this.#hear(spelled(fieldsOf(content.inputTranscription).text));
    for (const id of [fieldsOf(fields.toolCallCancellation).ids ?? []].flat()) {
      this.#input.messages.push(chatMessage("user", [toolResult({ id }, textBlocks("(cancelled by the provider)"))]));
    }
    const calls = listOf(fieldsOf(fields.toolCall).functionCalls).map((functionCall) => ({ functionCall }));
    const parts = [...listOf(fieldsOf(content.modelTurn).parts), ...calls];
    const transcript = textBlocks(fieldsOf(content.outputTranscription).text);
    if (parts.length > 0 || transcript.length > 0) this.#say(parts, transcript, time);
    const usage =
      isFields(fields.usageMetadata) && hasCounts(renamed(fields.usageMetadata)) ? fields.usageMetadata : undefined;
    const stop =
      stopIn(content) ?? (calls.length > 0 ? ({ reason: "tool-call", raw: "toolCall" } as const) : undefined);
    if (!stop && !usage && !content.groundingMetadata) return;
    const last = this.#exchanges.at(-1);
    // What follows a whole turn is another one, unless it is only that turn's counts, or an interruption of its playback.
    const isAnother =
      last?.isComplete && (usage ? last.usage : content.turnCompleteReason || content.groundingMetadata);
    const exchange = last && !isAnother ? last : this.#begin(time);
    if (!exchange.isComplete) exchange.end = time;
    if (stop && !exchange.isComplete && (!exchange.stop || stop.reason !== "end")) exchange.stop = stop;
    if (usage) exchange.usage = usage;
    if (content.groundingMetadata) exchange.groundings.push(content.groundingMetadata);
    if (content.turnComplete === true) Object.assign(exchange, { isOver: true, isComplete: true });
  }

  talk(): Talk {
    const turns = this.#exchanges.map((exchange, index) => turnOf(exchange, this.#setup, index === 0));
    return { turns, unanswered: this.#input.all(false), errors: [] };
  }

  /** A transcript comes in no fixed order with the reply. It is the open turn's if that has no other cause. */
  #hear(text: string): void {
    if (text === "") return;
    const last = this.#exchanges.at(-1);
    const open = last?.stop ? undefined : last?.input;
    if (open?.messages.length === 0 && open.transcript === "") open.isLate = true;
    (open?.isLate ? open : this.#input).transcript += text;
  }

  #say(parts: readonly Fields[], transcript: readonly Block[], time: number): void {
    const last = this.#exchanges.at(-1);
    const exchange = last && !last.isOver ? last : this.#begin(time);
    const silent = parts.filter(({ inlineData }) => !isSound(inlineData));
    if (silent.length < parts.length) exchange.spoke = true;
    for (const block of [...geminiContent(silent), ...transcript]) exchange.blocks.push(block);
    exchange.firstContent ??= time;
    exchange.end = time;
  }

  #begin(time: number): Exchange {
    const start = this.#input.askedAt ?? time;
    const exchange = { input: this.#input, start, end: time, blocks: [], groundings: [] };
    this.#input = new Input();
    this.#exchanges.push(exchange);
    return exchange;
  }
}

function isSound(blob: unknown): boolean {
  return spelled(camelCased(blob).mimeType).startsWith("audio/");
}

function stopIn({ interrupted, turnComplete, generationComplete, turnCompleteReason }: Fields): Stop | undefined {
  const reason = stringOf(turnCompleteReason);
  if (reason && !reason.endsWith("UNSPECIFIED"))
    return { reason: FILTERED.test(reason) ? "filter" : "other", raw: reason };
  if (interrupted === true) return { reason: "other", raw: "interrupted" };
  return turnComplete === true || generationComplete === true ? { reason: "end", raw: "turnComplete" } : undefined;
}

/** Vertex AI has the names of `generateContent`, and the Gemini API two of its own. */
function renamed(usage: Fields): Fields {
  return {
    candidatesTokenCount: usage.responseTokenCount,
    candidatesTokensDetails: usage.responseTokensDetails,
    ...usage,
  };
}

function turnOf(exchange: Exchange, setup: Prompt, isFirst: boolean): SocketTurn {
  const { input, start, end, firstContent, blocks, spoke, stop, usage, groundings } = exchange;
  // The counts come with the end of the model's own turn, and then cover its tool calls too.
  const isCountedLater = !usage && stop?.reason === "tool-call";
  return {
    prompt: {
      ...setup,
      messages: [...setup.messages, ...input.all(true)],
      continues: isFirst ? undefined : THIS_SESSION,
      joins: THIS_SESSION,
    },
    answer: {
      model: undefined,
      blocks: [...joinedTexts(blocks), ...(spoke ? [SPEECH] : [])],
      stop,
      bill: isCountedLater ? undefined : geminiBill(renamed(usage ?? {}), setup.model, searchQueries(groundings)),
    },
    start,
    end,
    firstContent: input.askedAt === undefined ? undefined : firstContent,
  };
}
