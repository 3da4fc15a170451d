const UNITS_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** In milliseconds. A bare number is seconds. */
export function parseDuration(text: string): number | undefined {
  const written = text
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/^[\d.]+$/, "$&s");
  let total = 0;
  const rest = written.replace(/(\d+\.?\d*|\.\d+)(ms|[smhd])/g, (_, amount: string, unit: string) => {
    total += Number(amount) * (UNITS_MS[unit] ?? 0);
    return "";
  });
  return rest === "" && total > 0 ? total : undefined;
}

/** ISO 8601, and local time unless it names a zone. `Date` alone takes a bare day as UTC, and 30 February as March. */
export function parseDate(text: string): number | undefined {
  const [, day, time = "00:00"] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.Z+-]*))?$/.exec(text.trim().toUpperCase()) ?? [];
  if (day === undefined || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  const moment = Date.parse(`${day}T${time}`);
  return Number.isNaN(moment) ? undefined : moment;
}
