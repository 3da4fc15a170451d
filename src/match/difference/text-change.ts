import type { Change, Excerpt, Span } from "../../model/change.ts";
import { narrowestRules } from "./narrowest-rules.ts";
import { ignoreRuleFor } from "./volatile.ts";
import { type Edit, wordEdits } from "./word-edits.ts";

const CONTEXT = 36;
const LONGEST_EDIT = 100;
const LONGEST_VALUE = 160;
const MOST_EXCERPTS = 3;
const MOST_EDITS_IN_EXCERPT = 4;

/** Where a value is. `rule` is how `--ignore` names it, if it can. */
export interface Place {
  readonly path: string;
  readonly rule?: string;
}

export function textChange({ path, rule }: Place, before: string, after: string): Change {
  const edits = wordEdits(before, after);
  const groups = neighbours(edits);
  const ignore = ignoreRuleFor(rule, before, edits);
  return {
    path,
    kind: "changed",
    excerpts: groups
      .slice(0, MOST_EXCERPTS)
      .map((group, index) => excerptOf(before, group, groups[index - 1]?.at(-1), groups[index + 1]?.[0])),
    ...(groups.length > MOST_EXCERPTS && { morePlaces: groups.length - MOST_EXCERPTS }),
    ...(ignore !== undefined && { ignore }),
    ...narrowestFor(rule, before, after),
  };
}

/** For a value that has nothing in common with the one before it. */
export function replacement({ path, rule }: Place, removed: string, added: string): Change {
  const edit = { at: 0, removed, added };
  const ignore = ignoreRuleFor(rule, removed, [edit]);
  return { path, kind: "changed", excerpts: [spansOf(edit)], ...(ignore !== undefined && { ignore }) };
}

export function narrowestFor(rule: Place["rule"], before: string, after: string): Pick<Change, "narrowest"> {
  const narrowest = narrowestRules(rule, before, after);
  return narrowest ? { narrowest } : {};
}

/** For values that only one side has. */
export function oneSided(kind: "added" | "removed", path: string, values: readonly string[]): Change {
  const excerpts = values.slice(0, MOST_EXCERPTS).map((value) => [{ kind, text: elided(value, LONGEST_VALUE) }]);
  return { path, kind, ...(values.length > 1 && { items: values.length }), excerpts };
}

function neighbours(edits: readonly Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const group = groups.at(-1) ?? [];
    const last = group.at(-1);
    if (last && edit.at - endOf(last) <= CONTEXT && group.length < MOST_EDITS_IN_EXCERPT) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

function excerptOf(text: string, edits: readonly Edit[], previous?: Edit, next?: Edit): Excerpt {
  const spans: Span[] = [];
  let from = previous ? endOf(previous) : 0;
  for (const edit of edits) {
    const same = text.slice(from, edit.at);
    const cut = spans.length === 0 && (previous || same.length > CONTEXT);
    spans.push({ kind: "same", text: cut ? `…${lastWords(same, CONTEXT)}` : same }, ...spansOf(edit));
    from = endOf(edit);
  }
  const rest = text.slice(from, next?.at);
  spans.push({ kind: "same", text: next || rest.length > CONTEXT ? `${firstWords(rest, CONTEXT)}…` : rest });
  return spans.filter((span) => span.text !== "");
}

function spansOf(edit: Edit): Span[] {
  const kinds = ["removed", "added"] as const;
  return kinds.filter((kind) => edit[kind] !== "").map((kind) => ({ kind, text: elided(edit[kind], LONGEST_EDIT) }));
}

function endOf({ at, removed }: Edit): number {
  return at + removed.length;
}

function elided(text: string, most: number): string {
  if (text.length <= most) return text;
  const [head, tail] = [firstWords(text, most / 2), lastWords(text, most / 4)];
  return `${head}…(${text.length - head.length - tail.length} more characters)…${tail}`;
}

function firstWords(text: string, most: number): string {
  return text.length <= most ? text : text.slice(0, most).replace(/ \S{0,12}$|[\ud800-\udbff]$/, "");
}

function lastWords(text: string, most: number): string {
  return text.length <= most ? text : text.slice(-most).replace(/^\S{0,12} |^[\udc00-\udfff]/, "");
}
