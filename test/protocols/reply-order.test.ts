import { expect, test } from "bun:test";
import { deferred } from "../../src/model/waiting.ts";
import { ReplyOrder } from "../../src/protocols/reply-order.ts";
import { BatchWriter } from "../../src/wire/batch-writer.ts";

function connection(write = async () => {}) {
  const written = [];
  const output = new BatchWriter({
    write(bytes) {
      written.push(Buffer.from(bytes).toString());
      return write();
    },
  });
  return { order: new ReplyOrder(output), output, written };
}

test("answers leave in the order of their questions, and a notice never splits one", async () => {
  const { order, output, written } = connection();
  const sent = [];
  const [a, b, c] = ["a", "b", "c"].map((name) => order.answer(() => sent.push(name)));
  await c.write(Buffer.from("C "), true);
  await order.notice().write(Buffer.from("early "), true);
  await a.write(Buffer.from("A"), false);
  await order.notice().write(Buffer.from("late "), true);
  await a.write(Buffer.from("a "), true);
  expect(sent).toEqual(["a"]);
  await b.write(Buffer.alloc(0), true);
  await output.flushed();
  expect(written.join("")).toBe("early Aa late C ");
  expect(sent).toEqual(["a", "b", "c"]);
});

test("a large answer waits for its turn, and for a peer that is slow", async () => {
  const peer = deferred();
  const { order, written } = connection(() => peer.promise);
  const [first, second] = [order.answer(), order.answer()];
  const steps = [];
  const large = Buffer.alloc(1 << 20, "x");
  const writing = (async () => {
    for (const isLast of [false, true]) steps.push(await second.write(large, isLast));
  })();
  await new Promise(setImmediate);
  expect(steps).toHaveLength(0);
  void first.write(Buffer.from("1"), true);
  await new Promise(setImmediate);
  expect([steps.length, written]).toEqual([1, ["1"]]);
  peer.resolve();
  await writing;
  expect(written.join("")).toHaveLength(1 + 2 * large.length);
});
