import { afterEach, beforeEach, expect, test } from "bun:test";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import net from "node:net";
import { createInterface } from "node:readline";
import { FORK_OPTIONS } from "../../src/api/fork.ts";
import { resolveOptions } from "../../src/api/options/option.ts";
import { RECORD_PROXY_OPTIONS, REPLAY_PROXY_OPTIONS } from "../../src/api/proxy.ts";
import { exportHar } from "../../src/format/har/export-har.ts";
import { diffRuns } from "../../src/inspect/diff/diff.ts";
import { grepRun } from "../../src/inspect/grep/grep.ts";
import { exportOtlp } from "../../src/inspect/otlp/otlp.ts";
import { pairAnswers } from "../../src/inspect/pair-answers.ts";
import { callJson } from "../../src/inspect/run-json.ts";
import { callLines } from "../../src/inspect/show/call-lines.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { mixedRun } from "../../src/modes/mixed-run.ts";
import { PROTOCOLS } from "../../src/protocols/protocols.ts";
import { runtime as realRuntime } from "../../src/runtime/runtime.ts";
import { forkSession } from "../../src/session/fork-session.ts";
import { recordingSession } from "../../src/session/recording-session.ts";
import { replaySession } from "../../src/session/replay-session.ts";
import { listen } from "../../src/session/session.ts";
import { withRun } from "../../src/store/open-run.ts";
import { pageRun } from "../../src/viewer/page-run.ts";
import { cleanUpLater, temporaryFolder } from "../support/cleanup.ts";
import { startUpstream } from "../support/upstream.ts";
import { Wire } from "../support/wire.mjs";
import { lines } from "./line-protocol.ts";

// The one line in the table.
beforeEach(() => void PROTOCOLS.push(lines));
afterEach(() => void PROTOCOLS.splice(PROTOCOLS.indexOf(lines) >>> 0, 1));

const runtime = { ...realRuntime, cache: { read: () => undefined, write: () => {} } };
const { codecs } = runtime;
const NO_PROGRAM = { command: [], directory: "", terminals: [] };
const caller = { env: {}, command: [] };

/** Every answer is different. */
async function startLineServer() {
  const questions = [];
  const server = net.createServer((socket) =>
    createInterface(socket).on("line", (line) => {
      questions.push(line);
      socket.write(`${line.includes("missing") ? "-" : "+"}${randomUUID()}\n`);
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanUpLater(() => server.close());
  return { port: server.address().port, questions, stop: () => server.close() };
}

/** Sends each question to the line server, or each URL as a GET, through a session. */
async function talk(session, port, questions) {
  const access = await listen(runtime, session);
  const credential = `Proxy-Authorization: ${access.authorization}\r\n\r\n`;
  const [tunnel, web] = [1, 2].map(() => new Wire(net.connect(access.port, "127.0.0.1")));
  await tunnel.send(`CONNECT 127.0.0.1:${port} HTTP/1.1\r\n${credential}`);
  await tunnel.head();
  const answers = [];
  for (const question of questions) {
    const isWeb = question.startsWith("http");
    await (isWeb ? web.send(`GET ${question} HTTP/1.1\r\n${credential}`) : tunnel.send(`${question}\n`));
    answers.push(isWeb ? await web.body(await web.head()) : (await tunnel.until("\n")).trimEnd());
  }
  for (const wire of [tunnel, web]) wire.close();
  await access.close();
  return answers;
}

async function record(server, questions, environment = {}) {
  const output = `${temporaryFolder()}/run.instance`;
  const session = await recordingSession(
    runtime,
    environment,
    resolveOptions(RECORD_PROXY_OPTIONS, { output, values: false }),
  );
  session.log.begin(NO_PROGRAM);
  const answers = await talk(session, server.port, questions);
  await session.log.finish();
  return { answers, open: (task) => withRun(runtime, output, task) };
}

async function replay(run, port, questions, options = {}) {
  const session = await replaySession(runtime, run, caller, resolveOptions(REPLAY_PROXY_OPTIONS, options));
  return { answers: await talk(session, port, questions), report: session.finish() };
}

test("its calls replay beside HTTP's, under one order", async () => {
  const [server, web] = [await startLineServer(), await startUpstream()];
  const questions = ["?GET a", `${web.origin}/b`, "?GET a"];
  const { answers, open } = await record(server, questions);
  await Promise.all([server.stop(), web.stop()]);
  expect(new Set(answers).size).toBe(3);
  const same = await open((run) => replay(run, server.port, questions, { strict: true }));
  expect(same).toMatchObject({ answers, report: { matched: true, calls: { recorded: 3, followed: 3 } } });
  const early = await open((run) => replay(run, server.port, ["?GET a", "?GET a"], { strict: true }));
  expect(early.report.divergences[0]).toMatchObject({ kind: "out-of-order", call: { seq: 3 }, expected: { seq: 2 } });
});

test("a routine call may come more often or never, and is no difference between two runs", async () => {
  const server = await startLineServer();
  const [one, other] = [await record(server, ["?PING", "?GET a"]), await record(server, ["?GET a", "?PING", "?PING"])];
  server.stop();
  const [pong, value] = one.answers;
  await one.open(async (run) => {
    const never = await replay(run, server.port, ["?GET a"], { strict: true });
    expect(never).toMatchObject({ answers: [value], report: { matched: true, calls: { recorded: 1, followed: 1 } } });
    const often = await replay(run, server.port, ["?GET a", "?PING", "?PING"], { strict: true });
    expect(often).toMatchObject({ answers: [value, pong, pong], report: { matched: true } });
    const { calls } = await other.open((second) => diffRuns(run, second, { codecs }));
    expect(calls.map(({ a, b }) => [a?.seq, b?.seq])).toEqual([[2, 1]]);
  });
});

test("a changed call is refused in the protocol's own form, and reaches no server", async () => {
  const server = await startLineServer();
  const { open } = await record(server, ["?GET a"]);
  const { answers, report } = await open((run) => replay(run, server.port, ["?GET b"]));
  const why = `GET lines://127.0.0.1:${server.port} isn't in the recording: it differs from call 1 at question`;
  expect(answers).toEqual([`-codeinstances: ${why}`]);
  expect(report.divergences.map(({ kind }) => kind)).toEqual(["unknown-request", "never-made"]);
  expect(server.questions).toEqual(["?GET a"]);
});

test("a fork answers from the recording, then as the user says, then live", async () => {
  const server = await startLineServer();
  const questions = ["?GET a", "?GET b", "?GET c"];
  const recorded = await record(server, questions);
  await recorded.open(async (run) => {
    const answer = { status: 200, headers: [], body: Buffer.from("made up") };
    const plan = {
      at: 2,
      recordedThere: run.calls[1].request,
      answer,
      liveHosts: "all",
      missingSecrets: [],
      keepsOrigins: true,
    };
    const session = await forkSession(
      runtime,
      run,
      plan,
      caller,
      resolveOptions(FORK_OPTIONS, { at: 2, output: `${temporaryFolder()}/fork.instance` }),
    );
    session.log.begin(NO_PROGRAM);
    const answers = await talk(session, server.port, questions);
    expect((await session.log.finish()).calls).toBe(3);
    expect(answers.slice(0, 2)).toEqual([recorded.answers[0], "+made up"]);
    expect(answers[2]).not.toBe(recorded.answers[2]);
    expect(session.responder.outcome().answered).toEqual({ recording: 1, given: 1, live: 1, refused: 0 });
  });
  expect(server.questions).toEqual([...questions, "?GET c"]);
});

test("shrink can give one of its calls the good run's answer", async () => {
  const server = await startLineServer();
  const questions = ["?GET a", "?GET b"];
  const [good, bad] = [await record(server, questions), await record(server, questions)];
  server.stop();
  const { answers } = await good.open((goodRun) =>
    bad.open(async (badRun) => {
      const { steps } = await pairAnswers(goodRun, badRun, { codecs });
      const mix = steps.map((step, index) => ({ ...step, answer: index === 0 ? "good" : "bad" }));
      return replay(mixedRun(badRun, goodRun, mix, []).run, server.port, questions);
    }),
  );
  expect(answers).toEqual([good.answers[0], bad.answers[1]]);
});

test("its calls are redacted, shown, searched, compared and exported", async () => {
  const server = await startLineServer();
  const secret = randomUUID();
  const questions = [`?AUTH ${secret}`, "?SET a", "?SET a", "?GET missing"];
  const [one, other] = [
    await record(server, questions, { DB_PASSWORD: secret }),
    await record(server, questions.slice(1)),
  ];
  await one.open(async (run) => {
    expect(callJson(run.calls[0], undefined, codecs)).toMatchObject({
      request: { method: "AUTH", body: expect.stringMatching(/^AUTH 5ec2e7ed-/) },
      response: { status: "ok", body: one.answers[0].slice(1) },
    });
    expect(JSON.stringify(await callLines(run, run.calls[3], codecs))).toContain('{"text":"error","style":"removed"}');
    expect([...(await grepRun(run, /missing/, codecs))]).toMatchObject([{ call: 4, place: "request" }]);
    const transcript = await transcribe(run, codecs);
    expect(transcript.oddities.map(({ kind }) => kind)).toEqual(["repeated-write", "failed"]);
    expect((await pageRun(run, {}, codecs)).calls[3]).toMatchObject({ method: "GET", status: "error", isError: true });
    const spans = [...(await exportOtlp(run, transcript, codecs)).resourceSpans[0].scopeSpans[0].spans];
    expect(spans.slice(1).map(({ name }) => name)).toEqual(["AUTH", "SET", "SET", "GET"]);
    const warnings = [];
    expect([...exportHar(run, codecs, (warning) => warnings.push(warning)).log.entries]).toEqual([]);
    expect(warnings).toEqual(["calls 1, 2, 3 and 4 are left out, since a HAR file can't hold lines calls"]);
    const { calls } = await other.open((second) => diffRuns(run, second, { codecs }));
    expect(calls.map(({ b, request, answer }) => [b?.seq, request.length, answer.length > 0])).toEqual([
      [undefined, 0, false],
      [1, 0, true],
      [2, 0, true],
      [3, 0, true],
    ]);
  });
});

test("a release without the protocol names it, and refuses the file", async () => {
  const { open } = await record(await startLineServer(), ["?GET a"]);
  PROTOCOLS.pop();
  await expect(open(() => {})).rejects.toMatchObject({
    code: "version",
    message: expect.stringContaining('requires the feature "lines", which this release lacks'),
  });
});
