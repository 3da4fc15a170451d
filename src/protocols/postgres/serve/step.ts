import type { Header } from "../../../model/http.ts";
import type { Binding, Formats } from "../../../wire/postgres/client-messages.ts";
import type { Message } from "../../../wire/postgres/messages.ts";
import { redescribed } from "../../../wire/postgres/rows.ts";
import type { CallKind } from "../head.ts";
import type { Request } from "../request.ts";
import type { OpenCall } from "./open-call.ts";

/** A statement that the program has prepared on its connection. */
export interface Prepared {
  readonly sql: Uint8Array;
  readonly types: readonly number[];
  /** The message that made it. Undefined for one that SQL's own PREPARE made. */
  readonly parse: Message | undefined;
  parameterTypes?: Message;
  /** RowDescription or NoData, once the program has been told. */
  description?: Message;
  /** The formats that the description has, where the real server gave it. */
  describedAs?: Formats | undefined;
  /** It was made without the real server, which must be given it before a fork can use it there. */
  isReplayed?: boolean;
}

export interface Portal {
  readonly statement: Prepared;
  readonly binding: Binding;
  /** The message that made it. Undefined for a cursor that SQL's own DECLARE made. */
  readonly bind: Message | undefined;
  /** How many times it has been executed. */
  fetches: number;
  /** Its messages that were answered without the real server: its Bind, and each Execute. */
  readonly replayed: Message[];
}

/**
 * Messages of the program's that are answered together. An `extended` step is what there is of Parse, Bind, Describe
 * and Execute for one statement. `other` has no answer: it is Terminate, or data for a COPY that has failed.
 */
export interface Step {
  readonly kind: "query" | "extended" | "close" | "sync" | "flush" | "other";
  /** As they were sent. */
  readonly messages: Message[];
  statement?: Prepared | undefined;
  portal?: Portal | undefined;
  /** Set if the step is a call. */
  asks?: Asked;
  call?: OpenCall;
  /** For an Execute, the Sync right after it, and the other way round. What the Sync brings is part of the call. */
  joined?: Step | undefined;
  /** For a Sync: the COPY whose data had not ended when it came. A server that has begun to copy ignores it. */
  during?: Step | undefined;
  /** How many CopyInResponses the program has been given. */
  copiesBegun?: number;
  isSent?: boolean;
  isDone?: boolean;
  /** Takes back what was noted of the step, once it has failed. */
  undo?: (wasParsed: boolean) => void;
}

export interface Asked {
  readonly kind: CallKind;
  readonly headers: readonly Header[];
  readonly request: Request;
  /** As `SessionState` counts them. */
  readonly transaction: number;
  /** How many COPYs take their data from the program. */
  readonly copies: number;
}

export function isIgnoredSync({ during }: Step): boolean {
  return during?.copiesBegun !== undefined;
}

/** What is known of an extended step's parameters and columns, whether or not this step asked for it. */
export function descriptionsOf({ statement, portal }: Step): Message[] {
  const { parameterTypes, description } = statement ?? {};
  const wanted = portal?.bind && portal.binding.resultFormats;
  const isOther = description && wanted && wanted.join() !== statement?.describedAs?.join();
  const columns = isOther ? redescribed(description, wanted) : description;
  return [parameterTypes, columns].filter((known) => known !== undefined);
}
