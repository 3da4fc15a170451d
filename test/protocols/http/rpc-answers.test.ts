import { expect, test } from "bun:test";
import { gzipSync } from "node:zlib";
import { RpcAnswers } from "../../../src/protocols/http/replay/rpc-answers.ts";
import { codecs } from "../../../src/runtime/codecs.ts";
import { madeCall } from "../../support/views.ts";

const ask = (id, method = "add", params = [1]) => ({ jsonrpc: "2.0", id, method, params });
const EVENTS = [["content-type", "text/event-stream"]];
const bytesOf = (value) => Buffer.from(typeof value === "string" ? value : JSON.stringify(value));
const piecesOf = (call) => call.events.filter(({ kind, side }) => kind === "data" && side === "response");

/** The answer's pieces and headers as the live request gets them. Undefined if they are the recorded ones. */
function answered(recorded, live, answer, answerHeaders = []) {
  const call = madeCall(1, recorded, { answer, answerHeaders });
  const answers = new RpcAnswers([call], { codecs, used: new Set([call]) } as never);
  const changed = answers.answerFor(call, call.request, bytesOf(live), undefined);
  const pieces = changed && piecesOf(call).map((event) => Buffer.from(changed.pieceFor(event)));
  return changed && { headers: changed.headers, pieces: pieces.map(String), text: String(Buffer.concat(pieces)) };
}

test("changes the answer's own id and nothing else, and puts its length right", () => {
  const answer = gzipSync('{"id":1,"result":{"id":1,"big":9007199254740993,"say":"é"}}');
  const headers = [
    ["Content-Encoding", "gzip"],
    ["Content-Length", String(answer.length)],
  ];
  const { text, headers: sent } = answered(ask(1), ask("a-1"), [answer.subarray(0, 20), answer.subarray(20)], headers);
  expect(text).toBe('{"id": "a-1", "result": {"id": 1, "big": 9007199254740993, "say": "é"}}');
  expect(sent).toEqual([["content-length", String(Buffer.byteLength(text))]]);
});

test("leaves alone an answer whose id is as it was, and one that isn't JSON-RPC", () => {
  expect(answered(ask(1), ask(1, "add", [2]), ['{"id":1}'])).toBeUndefined();
  expect(answered({ id: 1, name: "a" }, { id: 2, name: "a" }, ['{"id":1}'])).toBeUndefined();
});

test("follows each request of a batch that has been shifted, reordered and added to", () => {
  const recorded = [ask(1, "add"), ask(2, "add", [2]), { method: "log" }, ask(3, "sub")];
  const live = [ask(1, "mul"), ask(2, "sub", [9]), ask(3, "add", [2]), ask(4, "add")];
  const answer = [3, 1, 2].map((id) => ({ id, result: `was ${id}` }));
  expect(JSON.parse(answered(recorded, live, [JSON.stringify(answer)]).text)).toEqual([
    { id: 2, result: "was 3" },
    { id: 4, result: "was 1" },
    { id: 3, result: "was 2" },
  ]);
});

test.each(["\n", "\r\n", "\r"])(
  "changes an event stream however it is cut, but not the server's own request",
  (end) => {
    const own = `: hi${end}id: 1${end}data: {"id":1,"method":"ping","params":"é"}${end}${end}`;
    const stream = bytesOf(`${own}event: message${end}data:{"id":1,${end}data: "result":"é"}${end}id: 1${end}${end}`);
    const expected = `${own}event: message${end}data: {"id": 7, "result": "é"}${end}id: 1${end}${end}`;
    for (const pieces of [[stream], Array.from(stream, (byte) => Uint8Array.of(byte))])
      expect(answered(ask(1), ask(7), pieces, EVENTS).text).toBe(expected);
  },
);

test("sends each event and line with the piece that completed it", () => {
  const [question, answer] = ['{"id":1,"method":"ping"}', '{"id":1,"result":0}'];
  const lines = answered(ask(1), ask(7), [`${question}\n`, `${answer}\n`], [["content-type", "application/x-ndjson"]]);
  expect(lines.pieces).toEqual([`${question}\n`, '{"id": 7, "result": 0}\n']);
  const packed = [question, answer].map((data) => gzipSync(`data: ${data}\n\n`));
  expect(answered(ask(1), ask(7), packed, [...EVENTS, ["content-encoding", "gzip"]]).pieces).toEqual([
    `data: ${question}\n\n`,
    'data: {"id": 7, "result": 0}\n\n',
  ]);
});

test("a shared stream holds an answer until its own client has asked", async () => {
  const answer = ["data: /post?client=b\n\n", 'data: {"id":1,"result":"b"}\n\n'];
  const stream = madeCall(1, "", { answer, answerHeaders: EVENTS, span: [50, 60] });
  const [b, a] = ["b", "a"].map((name, at) =>
    madeCall(at + 2, ask(1), { url: `https://api.test/post?client=${name}` }),
  );
  const [used, written] = [new Set([stream]), []];
  const answers = new RpcAnswers([stream, b, a], { codecs, used } as never);
  const program = { write: async ([{ bytes }]) => void written.push(String(Buffer.from(bytes))) };
  const changed = answers.answerFor(stream, { ...stream.request, method: "GET" }, bytesOf(""), program as never);
  expect(piecesOf(stream).map((event) => String(Buffer.from(changed.pieceFor(event))))).toEqual([answer[0], ""]);
  const take = (call, id) => used.add(call) && answers.answerFor(call, call.request, bytesOf(ask(id)), undefined);
  take(a, 5);
  expect(written).toEqual([]);
  take(b, 6);
  await changed.whenSent();
  expect(written).toEqual(['data: {"id": 6, "result": "b"}\n\n']);
});
