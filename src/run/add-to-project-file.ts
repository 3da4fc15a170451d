// Edits a project file as text, so that its comments, layout and line ends stay as the user wrote them.
import { createScanner, type Node, parseTree } from "jsonc-parser";
import { decodeTextFile } from "../format/text-file.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import { plainName, readTypedObject } from "./typed-json.ts";

const BOM = "\uFEFF";
const BOM_STARTS = [0xef, 0xfe, 0xff];
/** A section's own setting takes the place of the top level's, so it has to be changed too. */
const REPLAYING_SECTIONS = ["replay", "fork", "test", "shrink"];

/** Throws what `addToProjectFile` would for a file that isn't a JSON object. */
export function checkProjectFile(files: Files, path: string): void {
  if (files.kindOf(path) !== undefined) readTypedObject(files, path);
}

/** Adds `--ignore` rules and sets the pace, for every command. It creates the file if there is none. */
export function addToProjectFile(files: Files, path: string, rules: readonly string[], pace: string | undefined): void {
  checkProjectFile(files, path);
  const bytes = files.kindOf(path) === undefined ? new Uint8Array() : files.read(path);
  let text = decodeTextFile(bytes);
  const lineEnd = /\r\n/.test(text) ? "\r\n" : "\n";
  if (!nodeAt(text, [])) text += `${/[^\n]$/.test(text) ? lineEnd : ""}{}${lineEnd}`;
  for (const section of [[], ...REPLAYING_SECTIONS.map((name) => [name])]) {
    const applies = (name: string): boolean => section.length === 0 || nodeAt(text, [...section, name]) !== undefined;
    if (applies("ignore")) for (const rule of rules) text = withRule(text, section, rule, lineEnd, path);
    if (pace !== undefined && applies("pace")) text = withMember(text, section, "pace", JSON.stringify(pace), lineEnd);
  }
  files.writeReport(path, (BOM_STARTS.includes(bytes[0] ?? 0) ? BOM : "") + text);
}

function withRule(text: string, section: readonly string[], rule: string, lineEnd: string, path: string): string {
  const list = nodeAt(text, [...section, "ignore"]);
  if (!list || list.type === "string") {
    const first = list ? text.slice(list.offset, list.offset + list.length) : "";
    return withRule(withMember(text, section, "ignore", `[${first}]`, lineEnd), section, rule, lineEnd, path);
  }
  if (list.type !== "array") throw new CodeInstancesError("usage", `${path}: "ignore" takes text or a list of texts`);
  const isThere = list.children?.some(({ value }) => value === rule);
  return isThere ? text : appended(text, list, JSON.stringify(rule), lineEnd);
}

function withMember(text: string, section: readonly string[], name: string, value: string, lineEnd: string): string {
  const [object, old] = [nodeAt(text, section), nodeAt(text, [...section, name])];
  if (old) return text.slice(0, old.offset) + value + text.slice(old.offset + old.length);
  return object ? appended(text, object, `"${name}": ${value}`, lineEnd) : text;
}

/** Keys count without case or dashes, as they do when the file is read. */
function nodeAt(text: string, keys: readonly string[]): Node | undefined {
  let node = parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
  for (const key of keys) {
    const members = node?.type === "object" ? node.children : undefined;
    node = members?.find(({ children }) => plainName(children?.[0]?.value ?? "") === key)?.children?.[1];
  }
  return node;
}

/** jsonc-parser's own `modify` would move a comment on the last item to the new one. */
function appended(text: string, container: Node, item: string, lineEnd: string): string {
  const [last, close] = [container.children?.at(-1), container.offset + container.length - 1];
  const lastEnd = last ? last.offset + last.length : container.offset + 1;
  const gap = text.slice(lastEnd, close);
  const scanner = createScanner(gap, true);
  scanner.scan();
  const hasComma = gap[scanner.getTokenOffset()] === ",";
  const outer = indentAt(text, container.offset);
  const isOnOwnLine = last !== undefined && text.slice(container.offset, last.offset).includes("\n");
  const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + (/^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ");
  const added = `${lineEnd}${indent}${item}${hasComma ? "," : ""}${lineEnd}${outer}`;
  return text.slice(0, lastEnd) + (last && !hasComma ? "," : "") + gap.trimEnd() + added + text.slice(close);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}
