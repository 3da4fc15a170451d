import { expect, test } from "bun:test";
import { detectProtocol } from "../../src/proxy/tunnel/detect-protocol.ts";
import { Peer } from "../../src/wire/peer.ts";
import { ManualClock, settle } from "../support/manual-clock.ts";

const HTTP2_SETTINGS = "\0\0\0\x04\0\0\0\0\0";
const HTTP2_PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/** One end of a connection that exists only in memory. */
function side() {
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  return {
    peer: new Peer({ readable, writable: new WritableStream() }),
    says: (text) => void writer.write(Buffer.from(text, "latin1")),
    leaves: () => void writer.close(),
  };
}

/** `dialled` is true while recording. A replay has no server to listen to. */
function detect({ dialled = false, mayIdle = false, agreed = undefined } = {}) {
  const [clock, program, server] = [new ManualClock(), side(), side()];
  const tunnel = { program: program.peer, server: dialled ? server.peer : undefined, mayIdle, agreed };
  const found = clock.watch(detectProtocol(tunnel, clock).then((opening) => opening?.format?.name ?? opening?.kind));
  return { clock, program, server, found };
}

test.each([
  ["http1", "GET / HTTP/1.1\r\n"],
  ["http2", HTTP2_PREFACE],
  ["connect", "CONNECT api.test:443 HTTP/1.1\r\n"],
  ["resp", "*1\r\n$4\r\nPING\r\n"],
  ["other", "AMQP\0\0\x09\x01"],
])("a client's first bytes tell %s at once, and are still there to read", async (protocol, text) => {
  const { program, found, clock } = detect();
  program.says(text);
  await settle();
  expect([found, clock.waiting]).toEqual([{ at: 0, value: protocol }, 0]);
  expect(Buffer.from(program.peer.take()).toString("latin1")).toBe(text);
});

test.each([
  ["http1", "GET / HTTP/1.1\r\n"],
  ["http2", "PRI * HTTP/2.0\r\n"],
])("%s is told from bytes that come one by one, each in under two seconds", async (protocol, text) => {
  const { program, found, clock } = detect();
  for (const byte of text) {
    await clock.advance(1999);
    program.says(byte);
  }
  await settle();
  expect(found).toEqual({ at: 1999 * text.length, value: protocol });
});

test("what only begins like HTTP is another protocol after two seconds, or when the client leaves", async () => {
  const [stalling, leaving] = [detect(), detect()];
  for (const { program } of [stalling, leaving]) program.says("GET ");
  leaving.program.leaves();
  await stalling.clock.advance(60_000);
  expect([stalling.found, leaving.found]).toEqual([
    { at: 2000, value: "other" },
    { at: 0, value: "other" },
  ]);
});

test("on replay, a client that is silent for two seconds is waiting for a greeting", async () => {
  const { clock, found } = detect();
  await clock.advance(60_000);
  expect(found).toEqual({ at: 2000, value: "other" });
});

test.each([
  ["its server is known not to speak first", { mayIdle: true }],
  ["its real server is silent too", { dialled: true }],
])("a client may be idle for any time if %s", async (_, tunnel) => {
  const { clock, program, found } = detect(tunnel);
  await clock.advance(3_600_000);
  program.says("GET / HTTP/1.1\r\n");
  await settle();
  expect(found).toEqual({ at: 3_600_000, value: "http1" });
});

test("a server that speaks first has another protocol", async () => {
  const { server, found } = detect({ dialled: true });
  server.says("220 mail.test ESMTP\r\n");
  await settle();
  expect(found).toEqual({ at: 0, value: "other" });
});

test("an HTTP/2 server's greeting settles nothing until the client has had two seconds", async () => {
  const [speaking, silent] = [detect({ dialled: true }), detect({ dialled: true })];
  for (const { server } of [speaking, silent]) server.says(HTTP2_SETTINGS);
  await speaking.clock.advance(1500);
  speaking.program.says(HTTP2_PREFACE);
  await silent.clock.advance(60_000);
  expect([speaking.found, silent.found]).toEqual([
    { at: 1500, value: "http2" },
    { at: 2000, value: "other" },
  ]);
});

test("a handshake that agreed on HTTP/2 needs no bytes, but one that agreed on HTTP/1.1 does", async () => {
  const [two, one] = [detect({ agreed: "h2" }), detect({ agreed: "http/1.1", mayIdle: true })];
  one.program.says("CONNECT api.test:443 HTTP/1.1\r\n");
  await settle();
  expect([two.found.value, one.found.value]).toEqual(["http2", "connect"]);
});

test.each(["program", "server"])("there is no protocol if the %s leaves before a word", async (who) => {
  const tunnel = detect({ dialled: true });
  tunnel[who].leaves();
  await settle();
  expect(tunnel.found).toEqual({ at: 0, value: undefined });
});
