import type { StartEvent } from "./events.ts";

/** In milliseconds since the Unix epoch. A run that started at `since` is inside, and one at `until` isn't. */
export interface Period {
  readonly since?: number | undefined;
  readonly until?: number | undefined;
}

/** Which of many runs a job takes. A label with no value stands for any. */
export interface Selection extends Period {
  readonly withLabels?: readonly (readonly [name: string, value: string | undefined])[] | undefined;
}

export function isWithinPeriod(time: number, { since, until }: Period): boolean {
  return (since === undefined || time >= since) && (until === undefined || time < until);
}

export function isSelected(start: Pick<StartEvent, "startedAt" | "labels">, selection: Selection): boolean {
  const own = new Map(Object.entries(start.labels ?? {}));
  return (
    isWithinPeriod(start.startedAt, selection) &&
    (selection.withLabels ?? []).every(([name, value]) => own.has(name) && (value ?? own.get(name)) === own.get(name))
  );
}

export function selectsAll({ since, until, withLabels = [] }: Selection): boolean {
  return since === undefined && until === undefined && withLabels.length === 0;
}
