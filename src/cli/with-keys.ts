/** The same members in the same order, with some under the names that `--json` gives them. */
export function withKeys<T extends object>(value: T, names: Partial<Record<keyof T, string>>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [names[key as keyof T] ?? key, member]));
}
