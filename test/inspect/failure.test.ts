import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { blanked } from "../../src/inspect/failure/blank.ts";
import { findException } from "../../src/inspect/failure/exception.ts";
import { fingerprintFailure as withCodecs } from "../../src/inspect/failure/failure.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { temporaryFolder } from "../support/cleanup.ts";
import { NODE } from "../support/runtimes.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";
import { exited, printed, runOf } from "./runs.ts";

const fingerprintFailure = (run) => withCodecs(run, codecs);

async function crash(command, name, source) {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, name), source);
  const { stderr, status } = spawnSync(command[0], [...command.slice(1), name], { cwd, encoding: "utf8" });
  return fingerprintFailure(await runOf([], printed("stderr", stderr), exited(status)));
}

testWith("python3")("a Python traceback gives its last exception and innermost frames", async () => {
  const source = `
def price(order):
    try: return order["price"]
    except KeyError as error: raise ValueError("order 8812 has no price\\nat all") from error
def main(): price({})
main()`;
  expect((await crash([toolchain("python3")], "agent.py", source)).fingerprint).toBe(
    "exit 1 | ValueError: order # has no price | at price (agent.py) < main (agent.py) < <module> (agent.py)",
  );
});

testWith("python")("an exception group gives its member", async () => {
  const source = `
import asyncio
async def step(): {}["price"]
async def main():
    async with asyncio.TaskGroup() as group: group.create_task(step())
asyncio.run(main())`;
  expect(await crash([toolchain("python")], "agent.py", source)).toMatchObject({
    error: "KeyError: 'price'",
    frames: ["step (agent.py)"],
  });
});

test.each([
  ["Node", [NODE]],
  ["Bun", [join(ROOT, "node_modules/.bin/bun")]],
  ["Deno", [join(ROOT, "node_modules/.bin/deno"), "run", "--no-config"]],
])("an uncaught error on %s gives its heading and frames", async (_, command) => {
  const source = `function price(id) { throw new RangeError("no order " + id); }
async function main() { await null; price(8812); console.log("done"); }
await main();`;
  const { error, frames } = await crash(command, "agent.mjs", source);
  expect(error).toBe("RangeError: no order #");
  expect(frames.slice(0, 2)).toEqual(["price (agent.mjs)", "main (agent.mjs)"]);
});

test.each([
  ['class Halt extends Error { name = "Halt" }\nthrow new Halt("no budget");', "Halt: no budget"],
  ['throw "no budget";', "no budget"],
  ['throw { reason: "no budget" };', "{ reason: 'no budget' }"],
])("what Node prints for %s is found above its footer", async (source, error) => {
  expect((await crash([NODE], "agent.mjs", source)).error).toBe(error);
});

test("an error from a JavaScript SDK is placed in the program that called it", async () => {
  const source = `import { OpenAI } from "${ROOT}/node_modules/openai/index.mjs";
function plan() { new OpenAI({ apiKey: "none", baseURL: "http://127.0.0.1" }).files.retrieve(".."); }
plan();`;
  expect((await crash([NODE], "agent.mjs", source)).frames).toEqual(["plan (agent.mjs)", "agent.mjs"]);
});

testWith("python")("an error from a Python SDK is placed in the program that called it", async () => {
  const source = `import openai
def plan(): openai.OpenAI(api_key="none", base_url="http://127.0.0.1").files.retrieve("")
plan()`;
  const { frames } = await crash([toolchain("python")], "agent.py", source);
  expect(frames).toEqual(["plan (agent.py)", "<module> (agent.py)"]);
});

testWith("go")("a Go panic gives its message and frames", async () => {
  const source = `package main
type order struct{ prices []int }
func (o *order) price(n int) int { return o.prices[n] }
func main() { (&order{}).price(3) }`;
  expect(await crash([toolchain("go"), "run"], "main.go", source)).toMatchObject({
    error: "panic: runtime error: index out of range [#] with length #",
    frames: ["main.(*order).price (main.go)", "main.main (main.go)"],
  });
});

test.each([
  ["at 2026-03-01T22:00:01.5Z took 1.5s", "at 2026-11-30 07:12:59,120 took 12s"],
  ["Mon, 02 Mar 2026 22:00:01 GMT", "Sat, 28 Nov 2026 01:02:03 GMT"],
  ["job 3f2b8c1e-aaaa-4bbb-8ccc-ddddeeeeffff", "job 00000000-0000-4000-8000-000000000000"],
  ["request req_011CSHoEeqs5C35K2UUqR7Fy failed", "request req_9aB3xQ7zzKp0 failed"],
  ["commit deadbeef, balance -4", "commit 12345678, balance 1,200.50"],
  ["<Order object at 0x7f3a2c> for jo@example.com", "<Order object at 0x55d0ff> for a.b+1@mail.example.org"],
  ["/tmp/tmpab_cd1ef/out", "/tmp/tmpzzyyxxww/out"],
])("%s is blanked like %s", (one, other) => expect(blanked(one)).toBe(blanked(other)));

test("names are not taken for ids", () => {
  const names = "ConnectionRefusedError APIConnectionError ECONNREFUSED KeyError: 'price' getUserByIdOrName";
  expect(blanked(names)).toBe(names);
});

test("only calls that stayed failed count", async () => {
  const get = (path, status) => ({ method: "GET", url: `https://api.test/${path}`, status });
  const calls = [get("limits", 429), get("limits", 200), get("orders/17?at=5", 500), get("orders/18", 500)];
  expect(
    fingerprintFailure(await runOf(calls, printed("stderr", "gave up after 2 tries\n"), exited(3))).fingerprint,
  ).toBe("exit 3 | gave up after # tries | GET https://api.test/orders/#: 500");
});

test("a run that was cut short fails by its ending alone, and one that passed doesn't fail", async () => {
  const progress = printed("stderr", "reading the docs\n");
  expect(fingerprintFailure(await runOf([], progress, exited(0, { timedOut: true }))).fingerprint).toBe("timed out");
  expect(fingerprintFailure(await runOf([], progress)).fingerprint).toBe("unfinished");
  expect(fingerprintFailure(await runOf([], progress, exited(0)))).toBeUndefined();
});

test("a JVM's frames are read as function and file", () => {
  const lines = ['Exception in thread "main" java.lang.IllegalStateException: no', "\tat Agent.main(Agent.java:3)"];
  expect(findException(lines)).toMatchObject({ heading: lines[0], frames: [{ text: "Agent.main (Agent.java)" }] });
});
