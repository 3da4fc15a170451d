import { expect, test } from "bun:test";
import { parseJournalLine } from "../../../src/modes/scopes/journal-line.ts";
import { Owners } from "../../../src/modes/scopes/owners.ts";

function ownersAfter(...claims) {
  const owners = new Owners();
  for (const [owner, connection, offset] of claims)
    owners.take(parseJournalLine(`${owner} sends ${JSON.stringify({ connection, offset })}`));
  return (sender, atWork = []) => owners.of(sender, (id) => atWork.includes(id));
}

test("a connection with one call at a time is its latest claimant's", () => {
  const of = ownersAfter(["a", "one"], ["b", "two"], ["c", "one"]);
  expect([of({ connection: "one" }), of({ connection: "two", offset: 99 })]).toEqual(["c", "b"]);
  expect([of({ connection: "three" }), of(undefined), of({ connection: "one", scope: "d" })]).toEqual([
    undefined,
    undefined,
    "d",
  ]);
});

test("calls that were sent one behind the other each keep their owner", () => {
  const of = ownersAfter(["a", "one", 0], ["b", "one", 30], ["unknown", "one", 50], ["c", "one", 70]);
  const owners = [0, 15, 30, 50, 69, 70, 500].map((offset) => of({ connection: "one", offset }));
  expect(owners).toEqual(["a", "a", "b", undefined, undefined, "c", "c"]);
});

test("the count starts afresh under TLS, and a call from before every claim has no owner", () => {
  expect(ownersAfter(["a", "one", 8], ["b", "one", 0])({ connection: "one", offset: 20 })).toBe("b");
  expect(ownersAfter(["a", "one", 3])({ connection: "one", offset: 1 })).toBeUndefined();
});

test("connections through one door are told apart by the server's name for them", () => {
  const of = ownersAfter(["a", "door-1-77"], ["b", "door-1-78"]);
  const owners = ["77", "78", "79"].map((serversName) => of({ connection: "door-1", serversName }));
  expect(owners).toEqual(["a", "b", undefined]);
});

test("a server's starter owns its unclaimed calls only while it is at work", () => {
  const of = ownersAfter(["b", "claimed"], ["unknown", "disputed"]);
  const whose = (connection, atWork) => of({ connection, starter: "a" }, atWork);
  expect([whose("free", ["a"]), whose("free", []), whose("claimed", ["a"]), whose("disputed", ["a"])]).toEqual([
    "a",
    undefined,
    "b",
    undefined,
  ]);
});
