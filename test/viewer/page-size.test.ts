import { expect, test } from "bun:test";
import { codecs } from "../../src/runtime/codecs.ts";
import { BodyPacker } from "../../src/viewer/body-packer.ts";
import { bodyText } from "../../src/viewer/page/body-text.js";
import { pageRun } from "../../src/viewer/page-run.ts";
import { noise, read, write } from "../format/instances.ts";
import { chatTurns, longRun } from "./long-run.ts";

const packed = async (turns, shape) =>
  JSON.stringify(await pageRun(await read(await write(longRun(turns, shape))), { notes: [] }, codecs));

test.each([
  ["one conversation", { threads: 1 }],
  ["twelve interleaved", { threads: 12 }],
  ["old messages dropped", { threads: 1, window: 121 }],
])("twice the turns take twice the room, and every request comes back whole: %s", async (_, shape) => {
  const [half, whole] = [await packed(150, shape), await packed(300, shape)];
  expect(whole.length / half.length).toBeLessThan(2.2);
  const run = JSON.parse(whole);
  expect(run.totals.turns).toBe(300);
  for (const { turn, sent } of [...chatTurns(300, shape)].filter(({ turn }) => turn % 7 === 6).reverse())
    expect(bodyText(run, run.calls[turn - 1].request.body)).toBe(sent);
});

test("huge and binary bodies are cut, and say so", () => {
  const packer = new BodyPacker();
  const huge = packer.whole("x".repeat(9_000_000), 9_000_000);
  expect(huge.pieces[0]).toHaveLength(8_000_000);
  expect(huge.note).toBe("This page holds the first 8,000,000 of 9,000,000 characters.");
  const binary = packer.whole({ base64: Buffer.from(noise(1, 5000)).toString("base64") }, 5000);
  expect(binary.pieces[0].split(/\s/)).toHaveLength(384);
  expect(binary.note).toContain("first 384 bytes");
});
