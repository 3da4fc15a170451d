import { createHash } from "node:crypto";

/** `npm run soak` sets this. Without it, each scenario runs as a short slice. */
const FULL = process.env.CODEINSTANCES_SOAK === "full";
const SEED = process.env.CODEINSTANCES_SOAK_SEED || "1";

export function sized(slice: number, full: number) {
  return FULL ? full : slice;
}

/** A whole number below `limit` that depends only on the seed and the labels, so one round can be run alone. */
export function draw(limit: number, ...labels: unknown[]) {
  return (
    createHash("sha256")
      .update([SEED, ...labels].join("/"))
      .digest()
      .readUInt32BE() % limit
  );
}

export function tell(figures: string) {
  if (FULL) console.log(figures);
}
