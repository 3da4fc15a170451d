import type { ChatMessage, Conversation, Period, Reply, ToolUse, Usage } from "./conversation.ts";

/** One reply of a model, told as what it adds to the turn before it. */
export interface Turn {
  /** Turns of one conversation share a number, from 1. Sub-agents have their own. */
  readonly thread: number;
  /** The call of the turn that this one goes on from. */
  readonly previous: number | undefined;
  /** Which of that call's turns it was, from 0. Absent for the first. */
  readonly previousPart?: number;
  /** Milliseconds of the run. Absent if the turn lasts just as long as its call. */
  readonly period?: Period;
  /** Indexes into the transcript's `systems` and `toolsets`. */
  readonly system: number;
  readonly toolset: number;
  /** All that was sent, as runs of the transcript's `messages`. */
  readonly context: readonly (readonly [start: number, count: number])[];
  readonly contextCharacters: number;
  /** Names a context that the provider keeps, and puts before `context`. */
  readonly continues?: string;
  /** The messages that the previous turn neither sent nor got as its reply. */
  readonly added: readonly number[];
  readonly reply: Reply;
  /** An estimate in US dollars. */
  readonly cost: number | undefined;
  /** Why a turn that used tokens has no estimate. */
  readonly whyUnpriced?: string;
}

/** One call. With neither a turn nor a `tool`, it is plain HTTP. */
export interface Step {
  readonly seq: number;
  /** A request to a model is one turn, and a WebSocket holds any number. */
  readonly turns: readonly Turn[];
  readonly tool?: ToolUse;
  /** Set if the call only asks after a reply that is made in the background: the call whose turn has that reply. */
  readonly answers?: number;
  /** The messages that the program sent on a WebSocket after its last turn began. */
  readonly unanswered?: readonly number[];
  /** The call only found out what an MCP server offers or wants. The refusal that it got is no error. */
  readonly isProbe?: true;
}

export function turnBefore({ previous, previousPart = 0 }: Turn, steps: readonly Step[]): Turn | undefined {
  return previous === undefined ? undefined : steps[previous - 1]?.turns[previousPart];
}

export interface Oddity {
  readonly kind:
    | "repeated-tool-call"
    | "repeated-write"
    | "retry"
    | "failed"
    | "cut-off"
    | "no-tool-result"
    | "bad-arguments"
    | "context-dropped"
    | "context-rewritten";
  /** In order. */
  readonly calls: readonly number[];
  /** A fact, with its call numbers. */
  readonly message: string;
}

export interface Totals {
  readonly turns: number;
  readonly toolCalls: number;
  readonly usage: Required<Omit<Usage, "cacheWrittenForHour">>;
  /** The sum of the estimates that there are. Undefined if there is none. */
  readonly cost: number | undefined;
  /** Turns that used tokens, and have no estimate. */
  readonly unpriced: number;
}

/** A run as its agent lived it. Plain data that grows with what is new, not with what is resent. */
export interface Transcript {
  /** One for each call, in order. */
  readonly steps: readonly Step[];
  readonly messages: readonly ChatMessage[];
  readonly systems: readonly string[];
  readonly toolsets: readonly Conversation["tools"][];
  readonly oddities: readonly Oddity[];
  readonly totals: Totals;
}
