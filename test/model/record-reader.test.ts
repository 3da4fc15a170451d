import { expect, test } from "bun:test";
import { RecordReader } from "../../src/model/record-reader.ts";

test("gives whole records only, however the writes were cut", () => {
  const bytes = Buffer.from("née\0\0two\0unfinished");
  for (let cut = 1; cut < bytes.length; cut++) {
    const added = [bytes.subarray(0, cut)];
    const reader = new RecordReader({ read: () => added.shift() ?? new Uint8Array(), close() {} }, "\0");
    const early = reader.texts();
    added.push(bytes.subarray(cut));
    expect([...early, ...reader.texts()]).toEqual(["née", "", "two"]);
    expect([reader.isMidRecord, reader.texts()]).toEqual([true, []]);
  }
});
