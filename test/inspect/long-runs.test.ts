import { expect, test } from "bun:test";
import { showJson } from "../../mod.ts";
import { glance } from "../../src/format/glance.ts";
import { bytesSource } from "../../src/format/reader.ts";
import { transcribeInParts } from "../../src/inspect/transcript/in-parts.ts";
import { transcribe } from "../../src/inspect/transcript/transcript.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { noise, prose, read, START, write } from "../format/instances.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { extended } from "../support/suites.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { asks, chat, eventsOfCalls, exited, result, says, user } from "./runs.ts";

const fileOf = (calls) => write([START, ...eventsOfCalls(calls), exited(0)]);

/** Conversations that take turns. In each, the model calls a tool on every turn but the last, and twice the same on turn 5. */
function agents(count, turns) {
  const histories = Array.from({ length: count }, (_, agent) => [user(`task ${agent}`)]);
  return Array.from({ length: count * turns }, (_, at) => {
    const [history, turn] = [histories[at % count], Math.floor(at / count)];
    const reply =
      turn === turns - 1 ? says("done") : asks(`c${at}`, "look", `[${at % count},${turn === 5 ? 4 : turn}]`);
    const call = chat([...history], reply);
    history.push(reply, result(`c${at}`, "seen"));
    return call;
  });
}

function questions(count) {
  const document = prose(1, 40_000).repeat(100);
  return Array.from({ length: count }, (_, at) => chat([user(`${document}\nQuestion ${at}?`)], says(`Answer ${at}.`)));
}

test("a run that is read in parts has the totals, conversations and near odd spots of the whole", async () => {
  const events = eventsOfCalls(agents(3, 40));
  // The first call is answered only after all the others.
  const slow = events.filter(({ call, kind, side }) => call === 1 && (kind === "response" || side === "response"));
  for (const order of [events, [...events.filter((event) => !slow.includes(event)), ...slow]]) {
    const file = await write([START, ...order]);
    const whole = await transcribe(await read(file), codecs);
    const turns = [];
    const onPart = async ({ calls, transcript }) =>
      void turns.push(...calls.map(({ seq }) => [seq, transcript.steps[seq - 1].turns[0].thread]));
    const size = { calls: 24, events: 1e9, margin: 6 };
    const overview = await transcribeInParts(bytesSource(file), codecs, "run", { size, onPart });
    expect(overview).toMatchObject({
      calls: 120,
      totals: { ...whole.totals, cost: expect.closeTo(whole.totals.cost) },
    });
    expect(turns.map(([seq]) => seq).sort((a, b) => a - b)).toEqual(whole.steps.map(({ seq }) => seq));
    if (order !== events) continue;
    expect(turns).toEqual(whole.steps.map(({ seq, turns: [{ thread }] }) => [seq, thread]));
    expect(whole.oddities).toHaveLength(3);
    expect(overview.oddities).toEqual(whole.oddities);
  }
});

describeRuntimes(
  "a long run",
  (runtime) => {
    test("is shown as it is read, with each call once and its odd spots at the end", async () => {
      const workspace = new Workspace(runtime);
      const download = (at) => ({
        method: "GET",
        url: `https://files.test/${at}`,
        answer: Buffer.from(noise(at, 60_000)).toString("base64"),
      });
      workspace.write(
        "run.instance",
        await fileOf([...agents(1, 8), ...Array.from({ length: 600 }, (_, at) => download(at))]),
      );
      const { stdout } = succeeded(await workspace.run(["show", "run.instance"]));
      expect(stdout.match(/^#\d+/gm)).toEqual(Array.from({ length: 608 }, (_, at) => `#${at + 1}`));
      expect(stdout).toMatch(/This run is long.*#608 .*608 calls, 8 model turns.*1 odd spot/s);
    });

    test("gets its summary, however many calls it has", async () => {
      const workspace = new Workspace(runtime);
      workspace.write(
        "run.instance",
        await fileOf(Array.from({ length: 5100 }, (_, at) => chat([user(`q${at}`)], says(`a${at}`)))),
      );
      succeeded(await workspace.run(["redact", "run.instance", "-o", "copy.instance"]));
      const { summary } = glance(bytesSource(workspace.read("copy.instance")), codecs);
      expect(summary).toMatchObject({ calls: 5100, turns: 5100, inputTokens: 5_100_000, oddities: {} });
    });

    test(extended("of many questions about one document is read in a small heap, and loses no text"), async () => {
      const workspace = new Workspace(runtime);
      workspace.write("run.instance", await fileOf(questions(40)));
      const run = async (...words) =>
        succeeded(await workspace.run(words, { env: { NODE_OPTIONS: "--max-old-space-size=170" } })).stdout;
      expect(await run("grep", "Question", "run.instance")).toContain("Question 39?");
      expect(await run("show", "run.instance")).toContain("Answer 39.");
      const page = await run("view", "run.instance", "-o", "-");
      expect([page.includes("Answer 39."), page.length < 12_000_000]).toEqual([true, true]);

      workspace.write("short.instance", await fileOf(questions(6)));
      const { calls } = await showJson(workspace.path("short.instance"));
      expect(calls[5].llm.new_messages[0].blocks[0].text).toEndWith("\nQuestion 5?");
    });
  },
  RUNTIMES.slice(0, 1),
);
