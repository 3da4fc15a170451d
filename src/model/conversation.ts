/** A piece of a message, whichever provider carried it. */
export type Block =
  | { readonly kind: "text"; readonly text: string }
  /** The text is empty where the provider sends its reasoning encrypted. */
  | { readonly kind: "reasoning"; readonly text: string }
  | {
      readonly kind: "tool-call";
      readonly id?: string;
      readonly name: string;
      /** As the model wrote it. It is meant to be JSON, and may not be. */
      readonly arguments: string;
      /** Present if the tool takes any text, such as a patch, in place of JSON. */
      readonly freeText?: true;
    }
  | {
      readonly kind: "tool-result";
      readonly id?: string;
      readonly name?: string;
      readonly text: string;
      readonly isError: boolean;
    }
  /** An image, a file, a tool that the provider ran itself, or anything else. `text` describes it, and is never base64. */
  | { readonly kind: "other"; readonly type: string; readonly text: string };

export type ToolCall = Extract<Block, { kind: "tool-call" }>;

/** The same message decodes to the same value on every turn, whatever cache markers come and go around it. */
export interface ChatMessage {
  readonly role: "system" | "user" | "assistant" | "tool";
  readonly blocks: readonly Block[];
}

/** `input` counts cached tokens too, and `output` counts reasoning, for every provider. */
export interface Usage {
  readonly input: number;
  readonly output: number;
  readonly cached?: number;
  readonly cacheWritten?: number;
  /** The part of `cacheWritten` that is kept for an hour, which costs more. */
  readonly cacheWrittenForHour?: number;
  readonly reasoning?: number;
}

export interface Stop {
  readonly reason: "end" | "tool-call" | "length" | "filter" | "other";
  /** In the provider's own word. */
  readonly raw: string;
}

/** What the model answered. */
export interface Reply {
  /** Whose shape the call has, whatever its host. */
  readonly provider: "openai" | "anthropic" | "gemini" | "bedrock" | "ollama";
  /** Such as `chat`, `responses`, `messages` or `converse`. */
  readonly api: string;
  /** As the answer names it, else as the request does. */
  readonly model: string | undefined;
  readonly requestedModel?: string;
  readonly id?: string;
  readonly blocks: readonly Block[];
  readonly stop: Stop | undefined;
  readonly error: string | undefined;
  readonly usage: Usage | undefined;
  /** Milliseconds from the request to the first piece of content. Only for a stream. */
  readonly firstToken: number | undefined;
}

/** In milliseconds of the run. */
export interface Period {
  readonly start: number;
  readonly end: number;
}

/** All that the model saw and said in one turn. */
export interface Conversation {
  readonly kind: "model";
  /** The leading system and developer messages. Empty if there are none. */
  readonly system: string;
  readonly tools: readonly {
    readonly name: string;
    readonly description: string;
    /** The schema, as JSON text. */
    readonly parameters?: string;
    /** In the provider's word, such as `custom` or `web_search`. Absent for a function. */
    readonly type?: string;
  }[];
  readonly messages: readonly ChatMessage[];
  /** Names a context that the provider keeps, such as an earlier reply's, so that `messages` holds only what is new. */
  readonly continues?: string;
  /** Names a conversation that the provider keeps, and adds this turn to. */
  readonly joins?: string;
  readonly reply: Reply;
  /** Absent if the turn lasts just as long as its call. */
  readonly period?: Period;
  /** An estimate in US dollars. */
  readonly cost: number | undefined;
  /** Why a turn that used tokens has no estimate. */
  readonly whyUnpriced?: string;
}

/** An MCP `tools/call` over HTTP. */
export interface ToolUse {
  readonly kind: "tool";
  readonly name: string;
  readonly arguments: string;
  /** Undefined if no result came. */
  readonly result: string | undefined;
  readonly isError: boolean;
  /** Present if the call only brings the input that the server asked for in an earlier one. */
  readonly continues?: true;
}

export function toolCallsIn(blocks: readonly Block[]): ToolCall[] {
  return blocks.filter((block) => block.kind === "tool-call");
}

/** A transcript may have left a block's text in its file. This copy holds it. */
export function plainBlock(block: Block): Block {
  return "text" in block ? { ...block, text: block.text } : block;
}
