import type { Fields } from "../fields.ts";

/** Counts under the names of `@pydantic/genai-prices`, such as `input_tokens` and `web_searches`. */
export type Counts = Readonly<Record<string, number | undefined>>;

/** Whose form a provider's usage object has. */
export type UsageShape = "chat" | "responses" | "realtime" | "anthropic" | "gemini" | "bedrock" | "perplexity";

/** What one model used in one pass. */
export interface Meter {
  /** The provider's own object, from which the library extracts the counts. */
  readonly usage?: { readonly shape: UsageShape; readonly fields: Fields };
  /** Counts that the library doesn't extract. They replace its own. */
  readonly counts?: Counts;
  /** Only if it isn't the turn's model. */
  readonly model?: string | undefined;
}

/** What an answer says that it is charged by. */
export interface Bill {
  /** Several if the provider made several passes, as when it first summarizes the context. Each is priced by itself. */
  readonly meters: readonly Meter[];
  /** Work beside the turn, such as transcribing speech. It adds to the cost, and not to the tokens. */
  readonly fees?: readonly Meter[];
  /** The service tier, in the provider's word. */
  readonly tier?: string | undefined;
  /** Something that the turn is charged for, and that no table can price. */
  readonly unlisted?: string | undefined;
}
