import { expect, test } from "bun:test";
import { pairAnswers } from "../../src/inspect/pair-answers.ts";
import type { RunEvent } from "../../src/model/events.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { read, write } from "../format/instances.ts";
import { changedRun } from "./changed-runs.ts";
import { eventsOfCalls } from "./runs.ts";

/** A run whose one call leaves a file in Latin-1. */
async function leaving(text: string) {
  const bytes = Buffer.from(text, "latin1");
  const place = { time: 1, seq: 1, tree: 1, path: "names.txt" };
  const effect: RunEvent = {
    kind: "effect",
    ...place,
    side: "after",
    type: "file",
    mode: 0o644,
    size: bytes.length,
    bytes,
  };
  return read(await write([...changedRun(), ...eventsOfCalls([{ url: "https://tools.test/write" }]), effect]));
}

test.each([
  ["Ren\xe9\n", "Ren\xe9\n", "nothing"],
  ["Ren\xe9\n", "Ren\xe8\n", "answer"],
  ["Ren\xe9\n", "Zo\xeb\n", "answer"],
])("calls that leave %j and %j in a file that isn't UTF-8 differ in %s", async (good, bad, differs) => {
  const { steps } = await pairAnswers(await leaving(good), await leaving(bad), { codecs });
  expect(steps.map((step) => step.differs)).toEqual([differs]);
});
