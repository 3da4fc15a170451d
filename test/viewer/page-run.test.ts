import { expect, test } from "bun:test";
import { encodeUtf8 } from "../../src/model/bytes.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { pageRun } from "../../src/viewer/page-run.ts";
import { exchange, read, START, write } from "../format/instances.ts";

const TRACE = 'Traceback (most recent call last):\n  File "/app/agent.py", line 3, in main\nKeyError: 1\n';
const call = (seq: number) => exchange(seq, encodeUtf8("a"), encodeUtf8("b"));
const stderr = (time: number, text: string) => ({ kind: "stdio", time, stream: "stderr", bytes: encodeUtf8(text) });
const exit = (code: number) => ({ kind: "exit", time: 9, code, signal: null, timedOut: false });
const pageOf = async (...events) => pageRun(await read(await write([START, ...events])), { notes: [] }, codecs);

test("a call that reports an exception isn't among the calls before it", async () => {
  const { failure } = await pageOf(...call(1), ...call(2), stderr(2.5, TRACE), ...call(3), exit(1));
  expect(failure).toMatchObject({ heading: "KeyError: 1", detail: "at main (agent.py)", lastCalls: [1, 2] });
});

test("a failure without an exception has its ending and last words, and a logged exception is no failure", async () => {
  const { failure } = await pageOf(...call(1), stderr(2, "out of budget\n"), exit(3));
  expect(failure).toMatchObject({ heading: "Failed: exit 3", detail: "out of budget", lastCalls: [1] });
  expect((await pageOf(stderr(2, TRACE), exit(0))).failure).toBeUndefined();
});

test("a served request is told with what was asked and answered", async () => {
  const [opening, ...rest] = call(1);
  const { calls } = await pageOf({ ...opening, role: "served" }, ...rest, exit(0));
  expect(Object.fromEntries(calls[0].excerpts)).toEqual({ request: "a", response: "b" });
});

test("an output too long for the page keeps its end", async () => {
  const { output } = await pageOf(
    stderr(1, `first\n${`${"x".repeat(999)}\n`.repeat(9000)}`),
    stderr(2, TRACE),
    exit(1),
  );
  expect(output.stderr.pieces[0].slice(-TRACE.length)).toBe(TRACE);
  expect(output.stderr.note).toBe("This page holds the last 8.0 MB of 9.0 MB.");
});
