import { expect, test } from "bun:test";
import { command } from "../../src/cli/commands/replay.ts";
import { command as suite } from "../../src/cli/commands/test.ts";
import { parseArguments } from "../../src/cli/parse.ts";
import { nextSteps } from "../../src/cli/reports/next-steps.ts";
import { reportLines } from "../../src/cli/reports/replay-report.ts";
import { stepsAfter } from "../../src/cli/reports/test-report.ts";
import { describeDivergence } from "../../src/match/describe-divergence.ts";
import { RequestReader } from "../../src/protocols/http/match/request-reader.ts";
import { checkMessage } from "../../src/protocols/http/replay/message-check.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { printed } from "../support/printed.ts";
import { madeCall } from "../support/views.ts";

const request = { method: "GET", url: "https://a.test/" };
const call = (seq: number) => ({ seq, ...request });
const changes = [{ path: "?q", kind: "changed", excerpts: [[{ kind: "added", text: "x" }]] }];
const miss = (kind: string, seq: number) => ({ kind, request, followed: 0, nearest: call(seq), changes });
const report = (...facts) =>
  ({ calls: { recorded: 40, followed: 0 }, divergences: facts.map(describeDivergence), notes: [] }) as never;

test("hundreds of later misses take a line for each kind", () => {
  const later = [...Array(300).fill(miss("unknown-request", 2)), { kind: "used-up", request, followed: 0, answers: 1 }];
  const never = { kind: "never-made", calls: [1, 2, 3, 7].map(call) };
  expect(printed(reportLines(report(miss("unknown-request", 1), ...later, never))).split("after that:\n")[1]).toBe(
    [
      "    300 more requests aren't in the recording",
      "    1 request came after the recorded answers were used up",
      "    4 recorded calls were never made",
      "      calls 1-3, 7: GET https://a.test/",
    ].join("\n"),
  );
});

test("every loose match is named, and a repeated change is shown once", () => {
  const text = printed(reportLines(report(...Array.from({ length: 30 }, (_, at) => miss("loose-match", at + 1)))));
  expect(text.match(/got the answer of call \d+, though it differs at \?q/g)).toHaveLength(30);
  expect(text.match(/\{\+x\+\}/g)).toHaveLength(1);
});

test("a changed WebSocket message gets a path and its words, and shows no credential", () => {
  const message = (value) => ({ type: "text", bytes: Buffer.from(JSON.stringify(value)) }) as const;
  const [recorded, actual] = [
    { key: "REDACTED", say: "hi there" },
    { key: "hunter2", say: "bye there" },
  ].map(message);
  expect(
    printed(reportLines(report(checkMessage(madeCall(1, ""), 2, recorded, actual, new RequestReader({ codecs }))))),
  ).toEndWith("differs at say, in call 1 (POST https://api.test/chat)\n    say\n      [-hi-]{+bye+} there");
});

test.each([
  [miss("unknown-request", 1), ["--strict", "--ignore", "a[*]"], "fork run --ignore 'a[*]' --at 1"],
  [miss("unknown-request", 5), ["--", "sh", "it's\n"], "fork run --at divergence -- sh $'it\\'s\\n'"],
  [{ kind: "stdout", line: 1 }, ["--strict"], "replay run --strict --ignore-stdout"],
  [{ kind: "refused-connection", endpoint: "db:5432" }, ["--isolate"], "replay run --allow db:5432"],
  [{ kind: "out-of-order", call: call(2), expected: call(1) }, ["--strict"], "replay run"],
])("suggests what to run next, case %#", (facts, words, expected) => {
  const [step] = nextSteps(report(facts), parseArguments(command, ["run", ...words]), command.flags);
  expect(step.command).toBe(`codeinstances ${expected}`);
});

test("no command that a failed test suggests holds a header's value", () => {
  const args = parseArguments(suite, ["--header", "Cookie: session=hunter2", "--strict", "--", "agent"]);
  const failed = { file: "run", status: "failed", expected: "match", report: report(miss("unknown-request", 1)) };
  expect(stepsAfter(failed as never, args).map((step) => step.command)).toEqual([
    "codeinstances replay run --strict -- agent",
    "codeinstances fork run --at 1 -- agent",
  ]);
});

test("the suggested --learn has none of the flags that it refuses", () => {
  const varying = { ...miss("unknown-request", 1), changes: [{ ...changes[0], narrowest: ["q"] }] };
  const args = parseArguments(command, ["run", "--stdin", "--keep-workspace", "left", "--run-tool", "git"]);
  expect(nextSteps(report(varying), args, command.flags).map((step) => step.command)).toContain(
    "codeinstances replay run --run-tool git --learn",
  );
});
