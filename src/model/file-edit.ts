import type { Line, Styled } from "./printable.ts";
import { counted } from "./wording.ts";
import type { GitMode } from "./workspace.ts";

export type FileStatus = "added" | "deleted" | "modified";

/** How one version of a file became another, in words and lines for a person to read. */
export interface FileEdit {
  /** From the workspace's folder. */
  readonly path: string;
  /** How many lines. Both are 0 for a file that has none to show. */
  readonly added: number;
  readonly removed: number;
  /** What its lines don't tell, such as `binary` or `a file became a link`. */
  readonly remarks: readonly string[];
  /** The hunks of a unified diff, without line breaks. A very long line is cut, and ends in `…`. */
  readonly lines: readonly string[];
  /** How many further lines were left out. */
  readonly moreLines: number;
}

export function describeMode(mode: GitMode): string {
  return { "100644": "a file", "100755": "an executable", "120000": "a link" }[mode];
}

/** `3 files (+10 −2)`. */
export function describeEdits(edits: readonly Pick<FileEdit, "added" | "removed">[]): string {
  if (edits.length === 0) return "no files";
  const total = (side: "added" | "removed"): number => edits.reduce((sum, edit) => sum + edit[side], 0);
  return `${counted(edits.length, "file")} (+${total("added")} −${total("removed")})`;
}

const HUNK_STYLES: Readonly<Record<string, Styled["style"]>> = { "+": "added", "-": "removed", "@": "faint" };

/** A line of a hunk, for a terminal. Code is often indented with tabs, which would be printed as `\t`. */
export function hunkLine(line: string): Line {
  const [text, style] = [line.replaceAll("\t", "    "), HUNK_STYLES[line.charAt(0)]];
  return style ? [{ text, style }] : text;
}
