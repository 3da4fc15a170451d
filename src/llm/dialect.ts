import type { Conversation, Reply, Stop } from "../model/conversation.ts";
import type { Bill } from "./billing/bill.ts";
import { type Fields, listOf, stringOf } from "./fields.ts";

/** What a request says. Its `messages` still include the system's. */
export type Prompt = Pick<Conversation, "tools" | "messages"> & {
  readonly model: string | undefined;
  readonly continues?: string | undefined;
  readonly joins?: string | undefined;
};

export type Answer = Pick<Reply, "model" | "blocks" | "stop"> & {
  /** Undefined if another turn's counts cover this one. */
  readonly bill: Bill | undefined;
  readonly id?: string | undefined;
  /** Only where the API has a way of its own to report one. */
  readonly error?: string | undefined;
};

/** A turn whose tokens aren't counted and priced yet, which takes the price table. */
export interface Draft extends Omit<Conversation, "reply" | "cost" | "whyUnpriced"> {
  readonly reply: Omit<Reply, "usage">;
  readonly bill: Bill | undefined;
}

export type Api = Pick<Reply, "provider" | "api">;

/** One API's way of holding a conversation. */
export interface Dialect extends Api {
  /** The API's usual path, which decides when no answer shows its shape. */
  readonly path: RegExp;
  fitsRequest(request: Fields): boolean;
  fitsAnswer(payload: Fields): boolean;
  prompt(request: Fields, path: string): Prompt;
  /** From the one payload of a whole answer, or from as much of a stream as came. */
  answer(payloads: readonly Fields[]): Answer;
}

export function hasMessages({ messages }: Fields): boolean {
  return listOf(messages).some(({ role }) => typeof role === "string");
}

export type StopWords = Partial<Record<Stop["reason"], readonly string[]>>;

export function stopOf(word: unknown, words: StopWords): Stop | undefined {
  const raw = stringOf(word);
  if (raw === undefined) return undefined;
  const reasons = ["end", "tool-call", "length", "filter"] as const;
  return { reason: reasons.find((reason) => words[reason]?.includes(raw)) ?? "other", raw };
}

/** The model of an API that names it in the path. */
export function modelInPath(path: string, pattern: RegExp): string | undefined {
  const model = pattern.exec(path)?.[1];
  try {
    return model && decodeURIComponent(model);
  } catch {
    return model;
  }
}
