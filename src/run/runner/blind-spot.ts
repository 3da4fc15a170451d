import type { PrivateCache } from "../../model/files.ts";
import { describeBlindSpot } from "../../model/gate.ts";

const NAME = "runner-last-told";
/** After this long, a runner with the same process id may be another one. */
const SAME_RUN_MS = 60_000;

/** The note on what no plugin can see. Each worker of a runner has its own recorder, and only the first is to give it. */
export function blindSpotOnce(cache: PrivateCache, runner: number): string[] {
  const [told, toldAt] = (cache.read(NAME) ?? "").split(" ").map(Number);
  cache.write(NAME, `${runner} ${Date.now()}`);
  if (told === runner && Math.abs(Date.now() - Number(toldAt)) < SAME_RUN_MS) return [];
  return [
    describeBlindSpot(
      "a test runner has no gate; to rule out those of native code and other processes, run it with no network",
    ),
  ];
}
