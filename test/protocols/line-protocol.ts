// A whole protocol, to show what adding one takes. A question is a line that starts with `?`. Its answer is a line that
// starts with `+`, or with `-` for an error.
import { queuesBy } from "../../src/match/call-queue.ts";
import { stringChanges } from "../../src/match/difference/json-changes.ts";
import { formatEndpoint } from "../../src/model/address.ts";
import { bodyPieces, readWhole, requestPieces } from "../../src/model/run.ts";
import { plainViews } from "../../src/protocols/plain-views.ts";
import { ProgramInput } from "../../src/protocols/program-input.ts";
import { PlainRedaction } from "../../src/redact/plain-redaction.ts";

const textOf = (bytes) => Buffer.from(bytes).toString().trimEnd();
const lineParts = (line) => [{ kind: "data", bytes: Buffer.from(`${line}\n`) }, { kind: "end" }];
const refusal = (_, why) => lineParts(`-codeinstances: ${why}`);

async function readLine(peer) {
  while (!peer.peek().includes(10) && !peer.ending) await peer.more();
  const bytes = peer.take();
  const end = bytes.indexOf(10) + 1;
  peer.unread(bytes.subarray(end));
  return end > 0 ? textOf(bytes.subarray(0, end)) : undefined;
}

function send(peer, parts) {
  return peer.write(Buffer.concat(parts.flatMap(({ bytes }) => bytes ?? [])));
}

async function serve(program, route, serving) {
  const request = { protocol: "lines", endpoint: formatEndpoint(route.endpoint), headers: [] };
  let { server } = route;
  async function ask(parts) {
    server ??= await route.dial([]);
    await send(server, parts);
    return lineParts(await readLine(server));
  }
  function forward(parts) {
    const unread = [ask(parts)];
    return { read: async () => unread.pop() ?? [], write: async () => {} };
  }
  const channel = { read: async () => [], write: (parts) => send(program, parts) };
  for (let line = await readLine(program); line; line = await readLine(program)) {
    await serving.responderFor().respond({ request, arrived: lineParts(line), program: channel, forward });
  }
  program.end();
  server?.end();
}

const questionOf = (call) => textOf(readWhole(requestPieces(call)));
const nameOf = (question, { endpoint }) => ({ method: question.slice(1).split(" ")[0], url: `lines://${endpoint}` });

const description = {
  name: (call) => nameOf(questionOf(call), call.request),
  result(call) {
    const isError = textOf(readWhole(bodyPieces(call, "response"))).startsWith("-");
    return { status: isError ? "error" : "ok", isError };
  },
  version: () => undefined,
  firstLine: (_, side) => side,
  decoder: () => (bytes) => Buffer.from(textOf(bytes).slice(1)),
  isWrite: (call) => questionOf(call).startsWith("?SET"),
  isRoutine: (call) => questionOf(call) === "?PING",
  spanAttributes: () => ({ "db.system.name": "lines" }),
};

async function finder(calls, { used, sanitizer }) {
  const byQuestion = queuesBy(calls, used, questionOf);
  async function identify({ request, arrived, program }, then) {
    const question = textOf(sanitizer.body(arrived[0].bytes, []));
    const same = byQuestion.get(question);
    const miss = same ? { kind: "used-up", answers: same.calls.length } : { kind: "unknown" };
    function nearest() {
      const call = calls.find((other) => !used.has(other));
      return call && { call, changes: [...stringChanges({ path: "question" }, questionOf(call), question)] };
    }
    return then({
      match: same?.next ? { kind: "found", call: same.next } : miss,
      input: new ProgramInput(program, []),
      name: () => nameOf(question, request),
      nearest,
      looseMatch: nearest,
      script: () => ({
        matchedWhole: true,
        partsFor: (event) => [event.kind === "data" ? { kind: "data", bytes: event.bytes.read() } : event],
        breakOff: (why) => refusal(request, why),
      }),
    });
  }
  return { identify, idleRules: () => [] };
}

export const lines = {
  name: "lines",
  wireFormats: [{ name: "lines", recognizes: (bytes) => bytes[0] === "?".charCodeAt(0), serve }],
  answering: {
    finder,
    refusal,
    interruption: refusal,
    givenAnswer: (_, { body }) => lineParts(`+${textOf(body)}`),
    answerHarmlessly: ({ program }) => program.write(lineParts("+")),
    alpnOf: () => undefined,
    label: ({ endpoint }) => `a question to ${endpoint}`,
    credentialPlaces: () => [],
  },
  description,
  redaction: (redactor, onUnchecked) => new PlainRedaction(redactor, onUnchecked),
  views: (settings) => plainViews(description, settings),
  isSameStep: (recorded, live) => recorded.protocol === live.protocol && recorded.endpoint === live.endpoint,
};
