import type { CallEvent, Side } from "../model/events.ts";
import type { Direction } from "./redactor.ts";

/** Redacts the events of one call. Data that is held back comes out later, with the time that it had. */
export interface CallRedaction {
  /** Whether both sides have ended. */
  readonly isOver: boolean;
  /** The events to keep now. */
  take(event: CallEvent): CallEvent[];
  /** What is still held back, for a call that the run leaves unfinished. */
  abandon(): CallEvent[];
}

/** Told what could not be checked on one side of a call, as the end of a sentence. */
export type OnUncheckedSide = (side: Side, problem: string) => void;

export const DIRECTIONS: Readonly<Record<Side, Direction>> = { request: "sent", response: "received" };
