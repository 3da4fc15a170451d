import type { Codecs } from "../model/codecs.ts";
import type { ChatMessage, Conversation, ToolUse } from "../model/conversation.ts";
import { type Call, type HttpCall, isHttp, type Run } from "../model/run.ts";
import { followUpsIn } from "./background.ts";
import { decodeCall } from "./decode-call.ts";
import type { Draft } from "./dialect.ts";
import { withinLimits } from "./payloads.ts";
import { RequestObjects } from "./request-objects.ts";
import { decodeSocket } from "./sockets/decode-socket.ts";
import { storedItems } from "./stored-items.ts";

export type TurnTexts = Pick<Draft, "system" | "tools" | "messages"> & {
  readonly reply: Pick<Draft["reply"], "blocks">;
};

const NO_TEXTS: TurnTexts = { system: "", tools: [], messages: [], reply: { blocks: [] } };

/** What a call said. With no turn and no tool, it is a plain call. */
export interface Reading {
  readonly turns: readonly Conversation[];
  readonly tool?: ToolUse;
  /** The earlier call whose reply this one asks after. */
  readonly answers?: number;
  /** Of a WebSocket: what the program sent after the last turn, and the errors that belong to no turn. */
  readonly unanswered?: readonly ChatMessage[];
  readonly errors?: readonly string[];
  /** Decodes the texts of the call's one turn anew. Absent if they come from other calls too. */
  readonly again?: () => TurnTexts;
}

/** Each `import()` looks for its file again, which takes longer than decoding a small turn. */
let billing: Promise<typeof import("./billing/settle.ts")> | undefined;

export function loadPrices(): NonNullable<typeof billing> {
  billing ??= import("./billing/settle.ts");
  return billing;
}

/** Reads a run's calls in their order, since a turn may be spread over several. */
export class RunDecoder {
  readonly #startedAt: number;
  readonly #codecs: Codecs;
  readonly #requests: RequestObjects;
  readonly #textsOnly: boolean;
  /** The call that was last decoded again. It is kept because a call's texts are mostly read one after another. */
  #decodedAgain: { readonly call: Call; readonly texts: TurnTexts } | undefined;
  readonly #followUps: ReadonlyMap<string, readonly HttpCall[]>;
  /** For a call that asks after a reply, the call that began that reply. */
  readonly #beginnings = new Map<Call, number>();
  /** By conversation, what was stored in it since its last turn. */
  readonly #stored = new Map<string, readonly ChatMessage[]>();

  /** With `textsOnly`, turns get no token counts and no cost, so the price table is never loaded. */
  constructor({ start, calls }: Pick<Run, "start" | "calls">, codecs: Codecs, { textsOnly = false } = {}) {
    this.#startedAt = start.startedAt;
    this.#codecs = codecs;
    this.#requests = new RequestObjects(codecs);
    this.#textsOnly = textsOnly;
    this.#followUps = followUpsIn(calls);
  }

  async read(call: Call): Promise<Reading> {
    const answers = this.#beginnings.get(call);
    if (answers !== undefined) return { turns: [], answers };
    const talk = decodeSocket(call);
    if (talk) return { ...talk, turns: await this.#settled(call, talk.turns) };
    const decoded = decodeCall(call, this.#codecs, (id) => this.#claimFollowUps(call, id), this.#requests);
    if (decoded?.kind === "model") {
      const turns = await this.#settled(call, [this.#withStored(decoded)]);
      return decoded.period || decoded.joins !== undefined
        ? { turns }
        : { turns, again: this.#textsOf.bind(this, call) };
    }
    if (decoded) return { turns: [], tool: decoded };
    const stored = withinLimits(() => storedItems(call, this.#codecs));
    if (stored)
      this.#stored.set(stored.conversation, [...(this.#stored.get(stored.conversation) ?? []), ...stored.messages]);
    return { turns: [] };
  }

  #textsOf(call: Call): TurnTexts {
    if (this.#decodedAgain?.call !== call) {
      const decoded = decodeCall(call, this.#codecs, undefined, this.#requests);
      this.#decodedAgain = { call, texts: decoded?.kind === "model" ? decoded : NO_TEXTS };
    }
    return this.#decodedAgain.texts;
  }

  #claimFollowUps({ seq }: Call, id: string): HttpCall[] {
    const later = (this.#followUps.get(id) ?? []).filter((call) => call.seq > seq && !this.#beginnings.has(call));
    for (const call of later) this.#beginnings.set(call, seq);
    return later;
  }

  #withStored(turn: Draft): Draft {
    if (turn.joins === undefined) return turn;
    const stored = this.#stored.get(turn.joins) ?? [];
    this.#stored.delete(turn.joins);
    return { ...turn, messages: [...stored, ...turn.messages] };
  }

  async #settled(call: Call, turns: readonly Draft[]): Promise<Conversation[]> {
    if (turns.length === 0 || !isHttp(call)) return [];
    if (this.#textsOnly)
      return turns.map((turn) => ({ cost: undefined, ...turn, reply: { usage: undefined, ...turn.reply } }));
    const { settle } = await loadPrices();
    const { url, time } = call.request;
    return turns.map((turn) => settle(turn, url, new Date(this.#startedAt + (turn.period?.start ?? time))));
  }
}
