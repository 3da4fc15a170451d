export type { Change, Excerpt } from "../../model/change.ts";
export type { Block, ChatMessage } from "../../model/conversation.ts";
export type { FileEdit } from "../../model/file-edit.ts";
export type { Header } from "../../model/http.ts";
export type { CallDiff, RunDiff } from "../../model/run-diff.ts";
export type { Turn } from "../../model/transcript.ts";
export type { PageBody, PageCall, PageData, PageFiles, PageRun, PageSide } from "../page-data.ts";

/** Strings become text nodes. The rest of the falsy values are skipped. */
export type Child = Node | string | false | null | undefined;

/** What the address's fragment says. */
export interface Place {
  readonly view: string;
  readonly run: string;
  readonly call: number;
  readonly tab: string;
}

/** A scalar keeps its source text. */
export type JsonNode = string | JsonGroup;

export interface JsonGroup {
  readonly isList: boolean;
  /** In an object, names and values by turns. */
  readonly items: JsonNode[];
}

export interface View {
  readonly element: HTMLElement;
  /** Called once the element is in the document, and whenever the place or the query changes. */
  show(place: Place, query: string): void;
  /** Returns whether the key meant something. */
  press?(key: string): boolean;
}
