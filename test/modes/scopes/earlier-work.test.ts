import { expect, test } from "bun:test";
import { CapturedCall } from "../../../src/modes/scopes/captured-call.ts";
import { EarlierWork } from "../../../src/modes/scopes/earlier-work.ts";
import { START_UP_BYTES } from "../../../src/modes/scopes/start-up.ts";

function called(work, owner, path, answer = "") {
  const [call, startUp] = [new CapturedCall(0, START_UP_BYTES), work.startUpOf(owner)];
  call.add({
    kind: "request",
    time: 0,
    call: 1,
    method: "GET",
    url: `http://a.test${path}`,
    version: "1.1",
    headers: [],
  });
  startUp?.begin(call);
  call.add({ kind: "data", time: 0, call: 1, side: "response", bytes: Buffer.from(answer) });
  startUp?.end(call);
  work.addLeadIn(owner, call);
}

function begun(work, kind, process) {
  const background = work.begin({ kind, process });
  const calls = background.calls.map(({ call, role }) => {
    const { request, events } = call.call();
    return `${role} ${new URL(request.url).pathname} ${Buffer.from(events[1].bytes.read())}`.trim();
  });
  return { ...background, calls };
}

test("a request gets the program's start-up and its own worker's, even one that ended after the first request", () => {
  const work = new EarlierWork();
  for (const id of ["one", "two"]) work.addProcess(id, true);
  called(work, undefined, "/migrate");
  called(work, "one", "/config", "1");
  expect(begun(work, "request", "one")).toMatchObject({
    calls: ["start-up /migrate", "start-up /config 1"],
    earlier: 0,
  });
  called(work, "two", "/config", "2");
  called(work, undefined, "/late");
  called(work, "one", "/timer");
  expect(begun(work, "request", "two").calls).toEqual(["start-up /migrate", "start-up /config 2"]);
  expect(begun(work, "request", "one")).toMatchObject({
    calls: ["start-up /migrate", "start-up /config 1"],
    earlier: 1,
  });
});

test("a job gets the call that fetched it, in place of the first job's and of empty polls", () => {
  const work = new EarlierWork();
  work.addProcess("worker", false);
  called(work, "worker", "/config");
  called(work, "worker", "/next", "first");
  expect(begun(work, "job", "worker").calls).toEqual(["lead-in /config", "lead-in /next first"]);
  for (const answer of ["none", "none", "second"]) called(work, "worker", "/next", answer);
  expect(begun(work, "job", "worker").calls).toEqual(["start-up /config", "lead-in /next second"]);
});

test("a job gets the call that fetched it although its worker answers health checks", () => {
  const work = new EarlierWork();
  begun(work, "request", "one");
  called(work, "one", "/next", "job-1");
  begun(work, "request", "one");
  expect(begun(work, "job", "one").calls).toEqual(["lead-in /next job-1"]);
});

test("a long wait for the first request doesn't fill the start-up, and a call that is too large is named", () => {
  const work = new EarlierWork();
  for (let poll = 0; poll < 2000; poll++) called(work, undefined, "/poll");
  called(work, undefined, "/model", "x".repeat(START_UP_BYTES));
  called(work, undefined, "/config");
  expect(begun(work, "request", "any")).toMatchObject({
    calls: [...Array(4).fill("start-up /poll"), "start-up /config"],
    lacks: "GET http://a.test/model",
  });
});
