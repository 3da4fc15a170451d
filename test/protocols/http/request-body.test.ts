import { expect, test } from "bun:test";
import { createHash } from "node:crypto";
import { BodyCollector, MAX_HELD_BYTES } from "../../../src/protocols/http/match/request-body.ts";
import { codecs } from "../../../src/runtime/codecs.ts";

const MEGABYTE = Uint8Array.from({ length: 2 ** 20 }, (_, at) => at % 251);
const recorded = Buffer.concat(Array(MAX_HELD_BYTES / MEGABYTE.length + 2).fill(MEGABYTE));
const piece = { kind: "data", side: "request", bytes: { size: MEGABYTE.length, read: () => MEGABYTE } };
const call = { events: Array(recorded.length / MEGABYTE.length).fill(piece) };

test.each([
  ["the same", () => recorded],
  ["changed near its end", () => Buffer.from(recorded).fill(255, recorded.length - 9, recorded.length - 8)],
  ["shorter", () => recorded.subarray(0, -1)],
  ["longer", () => Buffer.concat([recorded, Buffer.of(0)])],
])("a large body that is %s has its own hash", async (kind, make) => {
  const [live, collector] = [make(), new BodyCollector(codecs, () => call)];
  for (let at = 0; at < live.length; at += 700_001) collector.add(live.subarray(at, at + 700_001));
  const { sameAs, sha256 } = collector.finish();
  expect(sameAs === call).toBe(kind === "the same");
  expect(sha256).toBe(createHash("sha256").update(live).digest("hex"));
});
