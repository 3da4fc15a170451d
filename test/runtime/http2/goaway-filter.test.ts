import { expect, test } from "bun:test";
import { GoAwayFilter } from "../../../src/runtime/http2/goaway-filter.ts";

const PREFACE = "707265";
const GOAWAY = "00000a070000000000" + "000000050000000b" + "6869";
/** Its payload looks like a GOAWAY. */
const DATA = `000013000000000001${GOAWAY}`;
const SETTINGS = "000000040100000000";

test("only GOAWAY frames are taken out, however the input is cut", () => {
  const input = Buffer.from(PREFACE + DATA + GOAWAY + SETTINGS + GOAWAY + DATA, "hex");
  for (let size = 1; size <= input.length; size++) {
    const [frames, output] = [[], []];
    const filter = new GoAwayFilter(3, (frame) => frames.push(frame));
    for (let at = 0; at < input.length; at += size) output.push(filter.feed(input.subarray(at, at + size)));
    expect(Buffer.concat(output).toString("hex")).toBe(PREFACE + DATA + SETTINGS + DATA);
    expect(frames).toEqual(Array(2).fill({ lastStream: 5, code: 11 }));
  }
});
