import { afterEach, expect, test } from "bun:test";
import { RunFolder } from "../../../src/modes/scopes/run-folder.ts";
import { checkInSweeper } from "../../../src/run/scopes/sweep-folder.ts";
import { failureToReproduce } from "../../../src/run/shrink/failure.ts";
import { runtime } from "../../../src/runtime/runtime.ts";
import { Journal } from "../../../src/session/scopes/journal.ts";

const { files } = runtime;
/** Above the highest id that Linux gives a process. */
const ENDED = 5_000_000;
const folders = [];
const newFolder = () => folders[folders.push(files.temporaryFolder()) - 1];

afterEach(() => {
  for (const folder of folders.splice(0)) folder.remove();
});

test.skipIf(process.platform !== "linux")(
  "the empty check-ins of ended processes are removed by the second sweep",
  () => {
    const folder = newFolder();
    folder.makeFolder("shims");
    const kept = [`javascript-${ENDED}`, "python-0", `python-${process.pid}`, `python-${ENDED + 1}`];
    for (const name of [...kept, `python-${ENDED}`])
      folder.write(`shims/${name}`, name === kept[3] ? "a warning\n" : "");
    const sweep = checkInSweeper(files, folder.path);
    sweep();
    expect(files.list(`${folder.path}/shims`)).toHaveLength(5);
    sweep();
    expect(files.list(`${folder.path}/shims`)).toEqual(kept.sort());
  },
);

test("a full disk under the journal is named, with what it costs", async () => {
  const folder = newFolder();
  const warning = await new Promise((resolve) => {
    const journal = new Journal({ take() {}, tick() {}, onWarning: resolve }, { untouched: [] });
    journal.open(files, { ...folder, isFull: () => true });
    folders.unshift({ remove: () => journal.close() });
  });
  expect(warning).toStartWith(`the disk of ${folder.path} is full, so requests and jobs are being lost`);
});

test.each([
  ["GET /api/v2/getUser/4217/order-items.json", "GET-api-v2-getUser-4217-order-items-json"],
  ["GET /reset/Zk3v9Qm2Xw7Lp4Rt/confirm", "GET-reset-confirm"],
  ["POST /webhook/550e8400-e29b-41d4-a716-446655440000", "POST-webhook"],
  ["GET /invite/xkcdqwertzuiopasdfgh", "GET-invite"],
  ["GET /users/ada%40example.com/a1b2c3", "GET-users-a1b2c3"],
])("the file of %s is named %s", (name, label) => {
  const path = new RunFolder(files, newFolder().path, undefined, () => {}).newPath({ kind: "request", name }, 0);
  expect(path.replace(/^.*T000000-|-\w{4}\.instance$/g, "")).toBe(label);
});

test("shrink doesn't take a server that was stopped for one that hung", () => {
  const exit = { code: null, signal: "SIGTERM", timedOut: false };
  const run = { start: {}, exit, events: [{ kind: "signal" }] };
  expect(failureToReproduce(run, "a.instance", []).ending).toBe("hang");
  const stopped = { ...run, exit: { ...exit, stopped: true } };
  expect(() => failureToReproduce(stopped, "a.instance", [])).toThrow("a.instance is a server that was stopped");
});
