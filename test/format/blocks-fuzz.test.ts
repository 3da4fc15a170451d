import { test } from "bun:test";
import fc from "fast-check";
import { concatBytes, encodeUtf8 } from "../../src/model/bytes.ts";
import { fuzzSettings } from "../support/fuzz.ts";
import { noise, prose } from "./instances.ts";
import { roundTrip } from "./round-trip.ts";

test("bodies spliced from earlier ones and new bytes come back the same", async () => {
  const size = fc.oneof(fc.nat(100), fc.nat(6000));
  const piece = fc.tuple(fc.constantFrom("noise", "prose", "run", "old", "old", "last"), fc.nat(1000), size);
  const plans = fc.array(fc.array(piece, { maxLength: 5 }), { maxLength: 60, size: "max" });
  const property = fc.asyncProperty(plans, async (plan) => {
    const bodies: Uint8Array[] = [];
    const make = {
      noise,
      prose: (seed, size) => encodeUtf8(prose(seed, size)),
      run: (seed, size) => new Uint8Array(size).map((_, index) => index % (1 + (seed % 9))),
      old: (seed, size) => bodies[seed % bodies.length]?.subarray(seed % 97, size) ?? noise(seed, size),
      last: (seed, size) => bodies.at(-1)?.subarray(seed % 50, 20_000) ?? noise(seed, size),
    };
    for (const pieces of plan) bodies.push(concatBytes(pieces.map(([kind, seed, size]) => make[kind](seed, size))));
    await roundTrip(bodies);
  });
  await fc.assert(property, fuzzSettings(1, 80));
});
