import { shortened } from "../../../model/wording.ts";
import type { Excerpt } from "../../protocol.ts";
import type { Said } from "./results.ts";

/** A wider cell pushes the rest of its row aside, and doesn't widen its column. */
const WIDEST_COLUMN = 40;
/** A table's columns are as wide as these first rows need. */
const MEASURED_ROWS = 1000;
/** With the names and the rule above them, this is as much as a transcript has room for. */
const FIRST_ROWS = 5;
const WIDEST_EXCERPT = 96;

function cellText(cell: string | null): string {
  return cell === null ? "NULL" : cell.replace(/\r?\n/g, "\\n").replaceAll("\t", "\\t");
}

/** As psql draws it. The first row is the names. */
function tableLines(rows: readonly (readonly string[])[]): string[] {
  const [names = []] = rows;
  const measured = rows.slice(0, MEASURED_ROWS);
  const widths = names.map((_, at) =>
    Math.min(Math.max(...measured.map((row) => row[at]?.length ?? 0)), WIDEST_COLUMN),
  );
  const lines = rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join(" | ")
      .trimEnd(),
  );
  lines.splice(1, 0, widths.map((width) => "-".repeat(width)).join("-+-"));
  return lines;
}

/** All of an answer. */
export function answerText(said: Iterable<Said>): string {
  const blocks: string[] = [];
  let table: string[][] = [];
  const endTable = (): void => {
    if (table.length > 0) blocks.push(tableLines(table).join("\n"));
    table = [];
  };
  for (const one of said) {
    if (one.kind !== "row") endTable();
    if (one.kind === "columns") table.push([...one.names]);
    else if (one.kind === "row") table.push(one.cells.map(cellText));
    else blocks.push(one.text);
  }
  endTable();
  return blocks.join("\n");
}

/** The beginning of an answer. It reads no further than it shows. */
export function answerExcerpts(said: Iterable<Said>): Excerpt[] {
  const groups: { readonly label: string; readonly rows: string[][] }[] = [];
  let [shown, isCut] = [0, false];
  for (const one of said) {
    if (one.kind === "tag" || one.kind === "setting") continue;
    isCut = one.kind !== "columns" && ++shown > FIRST_ROWS;
    if (isCut) break;
    const label =
      one.kind === "columns" || one.kind === "row" ? "rows" : one.kind === "notification" ? "notified" : one.kind;
    if (one.kind === "columns" || groups.at(-1)?.label !== label) groups.push({ label, rows: [] });
    const cells = one.kind === "columns" ? one.names : one.kind === "row" ? one.cells : undefined;
    groups
      .at(-1)
      ?.rows.push(cells?.map((cell) => shortened(cellText(cell), WIDEST_COLUMN)) ?? ["text" in one ? one.text : ""]);
  }
  return groups.map(({ label, rows }, index) => {
    const lines = label === "rows" ? tableLines(rows).map((line) => shortened(line, WIDEST_EXCERPT)) : rows.flat();
    return [label, [...lines, ...(isCut && index === groups.length - 1 ? ["…"] : [])].join("\n")];
  });
}
