import { expect, test } from "bun:test";
import { Timeline } from "../../src/modes/timeline.ts";
import { ManualClock, settle } from "../support/manual-clock.ts";
import { eventsOf, runOf } from "./recording.ts";

const [a, b, c] = [eventsOf(1), eventsOf(2), eventsOf(3)];
const NEVER = new Promise(() => {});

function timelineOf(...events) {
  const [run, clock] = [runOf(...events), new ManualClock()];
  const timeline = new Timeline(run, clock);
  /** Begins a call, and sends its response when the timeline says so. */
  function answer(call) {
    timeline.begin(call);
    return clock.watch(timeline.turn(call, call.response).then(() => timeline.pass(call.response)));
  }
  return { timeline, clock, calls: run.calls, answer };
}

/** The second call began while the first was waiting, and was answered 10 ms before it. */
const overtaken = () => timelineOf(a.request(0), b.request(5), b.response(490), a.response(500));

test("calls that followed each other are answered at once, in any order", async () => {
  const { calls, answer, timeline } = timelineOf(a.request(0), a.response(900), b.request(1000), b.response(5000));
  const [second, first] = [answer(calls[1]), answer(calls[0])];
  await settle();
  expect([first.at, second.at, timeline.lostOrder]).toEqual([0, 0, false]);
});

test("an answer waits for the call that overtook it, and then keeps their recorded distance", async () => {
  const { calls, answer, clock, timeline } = overtaken();
  const slow = answer(calls[0]);
  await clock.advance(300);
  const fast = answer(calls[1]);
  await clock.advance(1000);
  expect([fast.at, slow.at, timeline.lostOrder]).toEqual([300, 310, false]);
});

test("answers that were far apart are kept only 40 ms apart", async () => {
  const { calls, answer, clock } = timelineOf(a.request(0), b.request(5), b.response(10), a.response(60_000));
  const [slow] = [answer(calls[0]), answer(calls[1])];
  await clock.advance(1000);
  expect(slow.at).toBe(40);
});

test("a call that never comes holds an answer back for its recorded time and two seconds", async () => {
  const { calls, answer, clock, timeline } = overtaken();
  const slow = answer(calls[0]);
  await clock.advance(60_000);
  expect([slow.at, timeline.lostOrder]).toEqual([2500, true]);
});

test("no answer is held back for more than ten seconds", async () => {
  const { calls, answer, clock } = timelineOf(a.request(0), b.request(5), b.response(10), a.response(3_600_000));
  const slow = answer(calls[0]);
  await clock.advance(60_000);
  expect(slow.at).toBe(10_000);
});

test("answers that were held back for a missing call still go in their recorded order", async () => {
  const events = [a.request(0), b.request(100), c.request(200), b.response(300), a.response(320)];
  const { calls, answer, clock } = timelineOf(...events);
  const first = answer(calls[0]);
  await clock.advance(1000);
  const second = answer(calls[1]);
  await clock.advance(60_000);
  expect([second.at, first.at]).toEqual([2320, 2340]);
});

test("after a divergence, nothing waits for a call that the recording expects", async () => {
  const { calls, answer, clock, timeline } = overtaken();
  timeline.stopExpecting();
  const slow = answer(calls[0]);
  await clock.advance(60_000);
  expect(slow.at).toBe(0);
});

test("a call that is left out of the replay holds nothing back", async () => {
  const { calls, answer, timeline } = overtaken();
  timeline.end(calls[1]);
  const slow = answer(calls[0]);
  await settle();
  expect([slow.at, timeline.lostOrder]).toEqual([0, false]);
});

test("data that is late in the file is ordered by the time at which it travelled", async () => {
  const held = a.gets(20, "held back for redaction");
  const { calls, timeline, clock } = timelineOf(a.request(0), a.response(10), b.request(30), b.response(40), held);
  timeline.begin(calls[0]);
  timeline.pass(calls[0].response);
  const turn = clock.watch(timeline.turn(calls[0], held));
  await settle();
  expect(turn.at).toBe(0);
});

test("the program has twice the recorded time and ten seconds for a step", async () => {
  const { timeline, clock } = timelineOf();
  const allowed = clock.watch(timeline.allowFor(3000, NEVER));
  await clock.advance(60_000);
  expect(allowed).toEqual({ at: 16_000, value: false });
});

test("a program in a debugger has as long as it takes", async () => {
  const { timeline, clock } = timelineOf();
  const step = Promise.withResolvers();
  const allowed = clock.watch(timeline.allowFor(0, step.promise));
  timeline.debugging = true;
  await clock.advance(3_600_000);
  step.resolve();
  await settle();
  expect(allowed).toEqual({ at: 3_600_000, value: true });
});

test("stopping ends every wait, and leaves no timer", async () => {
  const { calls, answer, clock, timeline } = overtaken();
  const waits = [answer(calls[0]), clock.watch(timeline.sleep(60_000))];
  await clock.advance(100);
  timeline.stop();
  await settle();
  expect([...waits.map(({ at }) => at), clock.waiting]).toEqual([100, 100, 0]);
});

test("only the first answer from a pool waits long for a call that doesn't come", async () => {
  const d = eventsOf(4);
  const pair = (one, other, at) => [one.request(at), other.request(at), other.response(at + 1), one.response(at + 2)];
  const { calls, clock, timeline } = timelineOf(...pair(a, b, 0), ...pair(c, d, 10));
  const waits = [];
  for (const call of [calls[0], calls[2]]) {
    timeline.begin(call);
    const [start, turn] = [clock.now(), clock.watch(timeline.turn(call, call.response, true))];
    await clock.advance(5000);
    waits.push(turn.at - start);
  }
  expect(waits).toEqual([2002, 12]);
});

/** A server's process, which says something after a call that came a minute into the run. */
function lasting(closing) {
  const made = timelineOf(a.request(0), b.request(60_000), b.response(60_001), a.response(60_100));
  made.timeline.letLast(made.calls[0], () => closing);
  return { ...made, late: made.answer(made.calls[0]) };
}

test("a lasting call waits for a program that is as slow as it was", async () => {
  const { calls, answer, clock, timeline, late } = lasting(NEVER);
  await clock.advance(59_000);
  answer(calls[1]);
  await clock.advance(1000);
  expect([late.at, timeline.lostOrder]).toEqual([59_040, false]);
});

test("a lasting call that the program closes waits only a second for what was left out", async () => {
  const { clock, late } = lasting(Promise.resolve());
  await clock.advance(60_000);
  expect(late.at).toBe(1000);
});

test("the first answer of a long pipeline waits for as long as its requests keep coming", async () => {
  const pipeline = Array.from({ length: 6000 }, (_, index) => eventsOf(index + 1));
  const requests = pipeline.map((call) => call.request(0));
  const { calls, answer, clock, timeline } = timelineOf(...requests, pipeline[0].response(1));
  const first = answer(calls[0]);
  for (let start = 1; start < calls.length; start += 1000) {
    await clock.advance(1000);
    for (const call of calls.slice(start, start + 1000)) timeline.begin(call);
  }
  await settle();
  expect([first.at, timeline.lostOrder]).toEqual([6000, false]);
});
