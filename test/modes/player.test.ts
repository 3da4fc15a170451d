import { describe, expect, test } from "bun:test";
import { channelPair } from "../../src/modes/channel-pair.ts";
import { Player } from "../../src/modes/player.ts";
import { Replayer } from "../../src/modes/replayer.ts";
import { Timeline } from "../../src/modes/timeline.ts";
import { ProgramInput } from "../../src/protocols/program-input.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { ManualClock, settle } from "../support/manual-clock.ts";
import { eventsOf, runOf } from "./recording.ts";

const data = (text) => ({ kind: "data", bytes: Buffer.from(text) });
const END = { kind: "end" };
const HANG_UP = { kind: "failure", reason: "closed", message: "closed" };

function spelled(part) {
  if (part.kind === "response") return String(part.status);
  if (part.kind === "message") return `${part.type} ${Buffer.from(part.bytes).subarray(part.type === "close" ? 2 : 0)}`;
  return part.kind === "data" ? String(Buffer.from(part.bytes)) : part.kind;
}

/** The program's end of a call. `writes` has each write that it got, with its time. */
function programOn(clock) {
  const { client, server, close } = channelPair([]);
  const writes = [];
  const program = {
    read: server.read,
    write: async (parts) => void (parts.length > 0 && writes.push(`${clock.now()}: ${parts.map(spelled).join(", ")}`)),
  };
  return { program, writes, close, send: (...parts) => client.write(parts) };
}

describe("a player with a script that sends each event as it is", () => {
  const call = eventsOf(1);

  function play(events, { matchedWhole = true, recordedPace = false } = {}) {
    const [run, clock] = [runOf(call.request(0), ...events), new ManualClock()];
    const { program, ...rest } = programOn(clock);
    const script = {
      matchedWhole,
      partsFor: (event) => [event.kind === "data" ? { kind: "data", bytes: event.bytes.read() } : event],
    };
    const [timeline, input] = [new Timeline(run, clock), new ProgramInput(program, [])];
    timeline.begin(run.calls[0]);
    const player = new Player({ call: run.calls[0], script, input, program, timeline, recordedPace });
    return { clock, result: clock.watch(player.play()), ...rest };
  }

  const stream = [call.sent(1), call.response(801), call.gets(801, "a"), call.gets(1001, "b"), call.got(1001)];

  test("sends together what arrived together, with no pause", async () => {
    const { writes, result } = play(stream);
    await settle();
    expect(writes).toEqual(["0: 200, a", "0: b, end"]);
    expect(result).toEqual({ at: 0, value: undefined });
  });

  test("at the recorded pace, keeps the gaps after the request", async () => {
    const { writes, clock } = play(stream, { recordedPace: true });
    await clock.advance(5000);
    expect(writes).toEqual(["800: 200, a", "1000: b, end"]);
  });

  const duplex = [call.response(1), call.sends(100, "hello"), call.gets(150, "hi"), call.sent(200), call.got(201)];

  test("holds an answer back until the program has sent what came before it, however that is cut", async () => {
    const { writes, clock, send, result } = play(duplex, { matchedWhole: false, recordedPace: true });
    await clock.advance(3000);
    await send(data("hel"));
    await clock.advance(1000);
    await send(data("lo"), END);
    await clock.advance(1000);
    expect(writes).toEqual(["1: 200", "4050: hi", "4051: end"]);
    expect(result).toEqual({ at: 4051, value: undefined });
  });

  test.each([
    ["other bytes", [data("help!")], 3],
    ["fewer bytes", [data("hell"), END], 4],
    ["more bytes", [data("hello!")], 5],
  ])("reports the offset of %s", async (_, parts, offset) => {
    const { send, result } = play(duplex, { matchedWhole: false });
    await send(...parts);
    await settle();
    expect(result.value).toMatchObject({ kind: "changed-stream", call: { seq: 1 }, offset });
  });

  test("where the program gave up, is silent until it gives up again", async () => {
    const { writes, clock, send, result } = play([call.sent(1), call.givesUp(5000)]);
    await clock.advance(7000);
    await send(HANG_UP);
    await settle();
    expect([writes, result]).toEqual([[], { at: 7000, value: undefined }]);
  });

  test("reports a program that keeps waiting where it gave up", async () => {
    const { clock, result } = play([call.sent(1), call.givesUp(5000)]);
    await clock.advance(60_000);
    expect(result).toMatchObject({ at: 20_000, value: { kind: "no-answer", cause: "gave-up" } });
  });

  test("sends what an unfinished recording has, and reports the rest", async () => {
    const { writes, result } = play([call.sent(1), call.response(2), call.gets(3, "a")]);
    await settle();
    expect(writes).toEqual(["0: 200", "0: a"]);
    expect(result.value).toMatchObject({ kind: "no-answer", cause: "unfinished" });
  });
});

describe("a player with HTTP's script", () => {
  async function replay({ head }, events, arrived) {
    const clock = new ManualClock();
    const replayer = await Replayer.create(runOf(...events), { codecs, clock });
    const { program, ...rest } = programOn(clock);
    void replayer.respond({ request: head, arrived, program, forward: () => expect.unreachable() });
    await settle();
    return { clock, divergences: replayer.progress.divergences, ...rest };
  }

  test("invites a body once, though the recording has the invitation too", async () => {
    const call = eventsOf(1, { headers: [["Expect", "100-continue"]] });
    const events = [
      call.request(0),
      call.response(1, 100),
      call.sends(2, "x"),
      call.sent(2),
      call.response(3),
      call.got(3),
    ];
    const { writes, send } = await replay(call, events, []);
    expect(writes).toEqual(["0: 100"]);
    await send(data("x"), END);
    await settle();
    expect(writes).toEqual(["0: 100", "0: 200, end"]);
  });

  test("ends a gRPC call at its status, whatever the program sent after that", async () => {
    const call = eventsOf(1, { version: "2", headers: [["content-type", "application/grpc"]] });
    const events = [call.request(0), call.response(1), call.got(2, [["grpc-status", "0"]]), call.sends(3, "late")];
    const { writes, send, clock, divergences } = await replay(call, events, []);
    await send(data("other"));
    await clock.advance(60_000);
    expect([writes, divergences]).toEqual([["0: 200", "0: end"], []]);
  });

  test("stops an HTTP/2 upload that the server didn't wait for", async () => {
    const call = eventsOf(1, { version: "2" });
    const { writes } = await replay(call, [call.request(0), call.response(1, 413), call.got(1)], []);
    expect(writes).toEqual(["0: 413, end", "0: failure"]);
  });

  describe("on a WebSocket", () => {
    const headers = [["Upgrade", "websocket"]];
    const call = eventsOf(1, { headers });
    const says = (type, text) => ({ ...data(""), messages: [{ type, bytes: Buffer.from(text) }] });

    async function open(...messages) {
      const socket = await replay(
        call,
        [call.request(0), call.sent(0), call.response(1, 101, headers), ...messages, call.sent(40_000)],
        [END],
      );
      // The handshake's digest is made on another thread.
      while (socket.writes.length === 0) await settle();
      return socket;
    }

    const talk = [call.message(1000, "request", "text", '{"a":1}'), call.message(1001, "response", "text", "yes")];

    test("answers a message that means the same, and any ping at once", async () => {
      const { writes, send, clock } = await open(...talk);
      await send(says("ping", "p"));
      await clock.advance(500);
      await send(says("text", '{ "a": 1.0 }'));
      await settle();
      expect(writes).toEqual(["0: 101", "0: pong p", "500: text yes"]);
    });

    test("closes it with the reason when a message differs", async () => {
      const { writes, send, divergences } = await open(...talk);
      await send(says("text", '{"a":2}'));
      await settle();
      expect(divergences).toMatchObject([{ kind: "changed-message", number: 1 }]);
      expect(writes[1]).toStartWith("0: close codeinstances: WebSocket message 1 from the program differs at a");
    });

    test("reports a message that never comes", async () => {
      const { writes, clock, divergences } = await open(...talk);
      await clock.advance(60_000);
      expect(divergences).toMatchObject([{ kind: "changed-message", actual: null }]);
      expect(writes[1]).toStartWith("12000: close");
    });

    test("waits only a moment for a ping that a timer sent", async () => {
      const { writes, clock } = await open(call.message(30_000, "request", "ping", ""), talk[1]);
      await clock.advance(1000);
      expect(writes).toEqual(["0: 101", "250: text yes"]);
    });
  });
});
