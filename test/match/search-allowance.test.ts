import { expect, test } from "bun:test";
import { CallQueue } from "../../src/match/call-queue.ts";
import { SearchAllowance } from "../../src/match/search-allowance.ts";

test("thousands of misses look at few calls each, and still reach the one that they were meant to be", () => {
  const queue = new CallQueue(
    new Set(),
    Array.from({ length: 20_000 }, (_, at) => ({ seq: at + 1 })),
  );
  const allowance = new SearchAllowance();
  let looked = 0;
  for (let meant = 1; meant <= 20_000; meant++) {
    const candidates = allowance.take(queue.unused(allowance.from));
    looked += candidates.length;
    const found = candidates.find(({ seq }) => seq === meant);
    if (!found) expect.unreachable(`call ${meant} wasn't among the candidates`);
    allowance.found(found);
  }
  expect(looked).toBeLessThan(2_000_000);
});
