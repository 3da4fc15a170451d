import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { decodeTextFile } from "../format/text-file.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";

export interface Member {
  readonly name: string;
  readonly value: unknown;
  /** The value as it is written in the file. */
  readonly source: string;
}

/** Reads a JSON object that a person typed and saved: with a BOM, in UTF-16, with comments or trailing commas. */
export function readTypedObject(files: Files, path: string): Member[] {
  const text = decodeTextFile(files.read(path));
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split(/\r\n|\r|\n/).length;
    const problem = printParseErrorCode(error.error)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new CodeInstancesError("usage", `${path} isn't valid JSON: ${problem} on line ${line}`);
  }
  if (root && root.type !== "object")
    throw new CodeInstancesError(
      "usage",
      `${path} must hold a JSON object, not ${root.type === "array" ? "a list" : `a ${root.type}`}`,
    );
  return (root?.children ?? []).map(({ children = [] }) => {
    const [name, value] = children as [Node, Node];
    return {
      name: name.value,
      value: getNodeValue(value),
      source: text.slice(value.offset, value.offset + value.length),
    };
  });
}

/** The members by their names without case, dashes or underscores. A name that stands twice is an error. */
export function byPlainName<T extends Pick<Member, "name">>(members: readonly T[], where: string): Map<string, T> {
  const named = new Map<string, T>();
  for (const member of members) {
    if (named.has(plainName(member.name)))
      throw new CodeInstancesError("usage", `${where}: "${member.name}" is given twice`);
    named.set(plainName(member.name), member);
  }
  return named;
}

export function plainName(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}
