/** Lines with their columns aligned. The last column is never padded. */
export function table(rows: readonly (readonly string[])[], rightAligned: readonly number[] = []): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const pad = (cell: string, column: number): string =>
    rightAligned.includes(column) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

export function formatSize(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const step = Math.min(Math.floor(Math.log10(bytes) / 3), 3);
  return `${(bytes / 1000 ** step).toFixed(1)} ${["kB", "MB", "GB"][step - 1]}`;
}

/** A command line that a POSIX shell reads back as the same words. */
export function formatCommand(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** In the local time zone, to the second. */
export function formatMoment(epochMilliseconds: number): string {
  const shifted = new Date(epochMilliseconds - new Date(epochMilliseconds).getTimezoneOffset() * 60_000);
  return (shifted.toJSON() ?? "").replace("T", " ").slice(0, -5);
}
