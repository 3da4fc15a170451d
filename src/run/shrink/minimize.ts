/**
 * Delta debugging. Given items that fail together, finds some that still fail, and of which none can be left out.
 * `fails` is told of every candidate, and each that it accepts is smaller than the one before.
 */
export async function minimize<T>(items: readonly T[], fails: (some: readonly T[]) => Promise<boolean>): Promise<T[]> {
  let [kept, parts] = [[...items], 2];
  while (kept.length > 1) {
    const [all, count] = [kept, parts];
    const edge = (part: number): number => Math.floor((all.length * part) / count);
    for (let part = 0; part < count && kept === all; part++) {
      const without = all.toSpliced(edge(part), edge(part + 1) - edge(part));
      if (await fails(without)) [kept, parts] = [without, Math.max(count - 1, 2)];
    }
    if (kept !== all) continue;
    if (count >= all.length) break;
    parts = Math.min(count * 2, all.length);
  }
  return kept;
}
