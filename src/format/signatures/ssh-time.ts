const TIME = /^(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?(z|utc)?$/i;

/** `YYYYMMDD[HHMM[SS]]`, in local time unless it ends in `Z`. Seconds since the Unix epoch, or undefined. */
export function parseSshTime(text: string): number | undefined {
  const found = TIME.exec(text);
  if (!found) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = found
    .slice(1, 7)
    .map((digits) => Number(digits ?? 0));
  if (year < 1970 || month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  if (hour > 23 || minute > 59 || second > 61) return undefined;
  const parts = [year, month - 1, day, hour, minute, second] as const;
  const seconds = (found[7] ? Date.UTC(...parts) : new Date(...parts).getTime()) / 1000;
  return seconds > 0 ? seconds : undefined;
}

export function formatTime(seconds: number): string {
  return new Date(seconds * 1000).toISOString().replace(".000", "");
}
