export type { Change, Excerpt } from "../../model/change.ts";
export type { Block, ChatMessage } from "../../model/conversation.ts";
export type { FileEdit } from "../../model/file-edit.ts";
export type { Header } from "../../model/http.ts";
export type { CallChanges } from "../../model/run-diff.ts";
export type { Turn } from "../../model/transcript.ts";
export type { PageBody, PageCall, PageData, PageDiff, PageFiles, PageRun, PageSide, PageStep } from "../page-data.ts";

/** Strings become text nodes. The rest of the falsy values are skipped. */
export type Child = Node | string | false | null | undefined;

/** All of the page's state. Numbers count from 1, and 0 leaves the choice to the view. */
export interface Place {
  /** `diff`, `calls`, `output` or `files`. */
  readonly view: string;
  /** `a` or `b`. */
  readonly run: string;
  readonly call: number;
  /** Which of the call's turns, since a WebSocket may hold several. */
  readonly turn: number;
  readonly tab: string;
  /** The call that was chosen in the run that isn't shown. */
  readonly otherCall: number;
  /** The chosen row of the diff. */
  readonly step: number;
  /** Whether the diff shows ids, times and token counts. */
  readonly all: boolean;
  readonly query: string;
  /** Which of the matches in what is shown. -1 is the last. */
  readonly match: number;
}

/**
 * How the reader came to a place. Only `follow` adds to the history. With `point` they have clicked what is already
 * before their eyes, so nothing may scroll.
 */
export type Move = "follow" | "replace" | "point";

/** A part of a run that holds the text that is searched for. */
export type Hit = Pick<Place, "view"> & Partial<Pick<Place, "call" | "tab">>;

/** A search that is unfolding its matches. */
export interface Unfolding {
  readonly pattern: RegExp;
  /** Whether an element holds a match, once whatever hid one in it is unfolded. */
  find(element: Element): boolean;
  /** Whether it has unfolded as much as it may in one go. */
  isSpent(): boolean;
}

/** A scalar keeps its source text. */
export type JsonNode = string | JsonGroup;

export interface JsonGroup {
  readonly isList: boolean;
  /** In an object, names and values by turns. */
  readonly items: JsonNode[];
  /** As it is written. */
  source: string;
}

export interface View {
  readonly element: HTMLElement;
  /** The fields of a place that say what this view scrolls to. */
  readonly follows: readonly (keyof Place)[];
  /**
   * Called whenever the place changes, with the element in the document. If `isStill`, it mustn't scroll.
   * Returns the part whose matches a search steps through.
   */
  show(place: Place, isStill: boolean): Element | undefined;
  /** Returns whether the key meant something. */
  press?(key: string): boolean;
}
