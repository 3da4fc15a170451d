import { bytesSource, readInstance } from "../../src/format/reader.ts";
import { createInstanceWriter } from "../../src/format/writer.ts";
import { concatBytes, encodeUtf8 } from "../../src/model/bytes.ts";
import type { RunEvent } from "../../src/model/events.ts";
import type { Run } from "../../src/model/run.ts";
import { codecs } from "../../src/runtime/codecs.ts";

export const START: RunEvent = {
  kind: "start",
  time: 0,
  tool: "test",
  startedAt: 1_700_000_000_000,
  command: ["python3", "agént.py"],
  directory: "/app",
  env: { MODE: "fast", UNSET: null, constructor: "a", toJSON: "b" },
  terminals: ["stdout"],
};

export function seededRandom(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return (below: number) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * below);
  };
}

export function noise(seed: number, size: number) {
  const random = seededRandom(seed);
  return new Uint8Array(size).map(() => random(256));
}

const letter = seededRandom(0);
const WORDS = Array.from({ length: 5000 }, () =>
  Array.from({ length: 2 + letter(8) }, () => String.fromCharCode(97 + letter(26))).join(""),
);

/** Made-up words, some far more common than others. */
export function prose(seed: number, size: number) {
  const random = seededRandom(seed);
  let text = "";
  while (text.length < size) text += `${WORDS[random(1 + random(1 + random(WORDS.length)))]} `;
  return text.slice(0, size);
}

export function request(call: number): RunEvent {
  const headers = [
    ["Host", "api.test"],
    ["content-type", "application/json"],
    ["X-Name", "caf\xe9"],
  ] as const;
  return {
    kind: "request",
    time: call,
    call,
    method: "POST",
    url: "https://api.test/v1/chat",
    version: "1.1",
    headers,
  };
}

export function exchange(call: number, sent: Uint8Array, received: Uint8Array): RunEvent[] {
  const time = call + 0.125;
  return [
    request(call),
    { kind: "data", time, call, side: "request", bytes: sent },
    { kind: "end", time, call, side: "request" },
    { kind: "response", time, call, status: 200, reason: "OK", version: "1.1", headers: [["Server", "test"]] },
    { kind: "data", time, call, side: "response", bytes: received },
    { kind: "end", time, call, side: "response", trailers: [["Digest", "x"]] },
  ];
}

export function output(bytes: Uint8Array): RunEvent {
  return { kind: "stdio", time: 1, stream: "stdout", bytes };
}

/** Every kind of event, and every form of block. */
export const SAMPLE: RunEvent[] = [
  START,
  ...exchange(1, encodeUtf8(prose(1, 200)), Uint8Array.of(1, 0, 0)),
  ...exchange(2, encodeUtf8(prose(1, 200) + prose(2, 80)), noise(1, 70)),
  output(encodeUtf8(prose(1, 150))),
  output(encodeUtf8("tick ".repeat(900))),
  request(3),
  { kind: "response", time: 4, call: 3, status: 100, reason: "Continue", version: "1.1", headers: [] },
  { kind: "data", time: 4, call: 3, side: "request", bytes: new Uint8Array(0), rest: 7 },
  { kind: "failure", time: 5, call: 3, side: "response", reason: "reset", message: "reset by peer" },
  { kind: "open", time: 5, call: 4, protocol: "connection", endpoint: "db.test:5432", headers: [] },
  { kind: "failure", time: 5, call: 4, side: "response", reason: "refused", message: "refused" },
  request(5),
  { kind: "unrecorded", time: 6, endpoint: "db.test:5432", reason: "not-http" },
  { kind: "signal", time: 7, signal: "SIGTERM" },
  { kind: "exit", time: 8, code: 0, signal: null, timedOut: false },
];

/** Two interleaved conversations that grow by 3 KB a turn and keep their last 150 turns. */
export function* conversations(turns: number): Generator<RunEvent> {
  const histories: object[][] = [[], []];
  yield START;
  for (let turn = 1; turn <= turns; turn++) {
    const history = histories[turn % 2];
    const reply = { role: "assistant", content: prose(-turn - 1, 1000) };
    history.push({ role: "user", content: prose(turn, 2000) });
    const body = JSON.stringify({ model: "m", system: prose(0, 500), messages: history.slice(-299) });
    yield* exchange(turn, encodeUtf8(body), encodeUtf8(JSON.stringify(reply)));
    history.push(reply);
  }
}

export function memoryFile(capacity = Number.POSITIVE_INFINITY) {
  const file = {
    movedAside: undefined,
    writes: [] as Uint8Array[],
    closings: 0,
    append(bytes: Uint8Array) {
      file.writes.push(new Uint8Array(bytes.subarray(0, Math.max(capacity, 0))));
      capacity -= bytes.length;
      if (capacity < 0) throw new Error("no space left");
    },
    close: () => void file.closings++,
    bytes: () => concatBytes(file.writes),
  };
  return file;
}

export async function write(events: Iterable<RunEvent>) {
  const file = memoryFile();
  const writer = createInstanceWriter(file, codecs);
  for (const event of events) writer.append(event);
  if (!writer.seal()) throw writer.failure;
  return file.bytes();
}

export function read(bytes: Uint8Array) {
  return readInstance(bytesSource(bytes), codecs, "run.instance");
}

export function eventsOf(run: Run) {
  return run.events.map((event) => ("bytes" in event ? { ...event, bytes: event.bytes.read() } : event));
}
