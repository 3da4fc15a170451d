import { afterAll, expect, test } from "bun:test";
import {
  chmodSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { armor, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import {
  exportRun,
  findInstances,
  grep,
  group,
  keygen,
  list,
  openInstance,
  prune,
  pull,
  push,
  report,
  show,
  sign,
  verify,
  view,
} from "../../mod.ts";
import { shardOf } from "../../src/run/test/shard.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { DAY_MS, makeRun } from "../support/made-runs.ts";

afterAll(cleanUp);

function setUp() {
  const folder = temporaryFolder();
  const [store, runs] = [join(folder, "store"), join(folder, "runs")];
  const keys = () =>
    (readdirSync(store, { recursive: true }) as string[]).filter((key) => statSync(join(store, key)).isFile()).sort();
  const pulled = async (address, options = {}) =>
    readFileSync((await pull(address, { output: join(temporaryFolder(), "out"), ...options })).file);
  return { folder, store, runs, keys, pulled };
}

async function newIdentity(folder: string, name: string, spell = (key: string) => `# created: today\n${key}\n`) {
  const key = await generateIdentity();
  writeFileSync(join(folder, name), spell(key));
  return { identity: [join(folder, name)], encryptTo: [await identityToRecipient(key)], key };
}

const names = ({ runs }) => runs.map(({ command }) => command[1]);

test("a run is stored once, under its id, and any unique prefix names it", async () => {
  const { store, runs, keys, pulled } = setUp();
  const { path, id } = await makeRun(runs, "one");
  copyFileSync(path, join(runs, "again.instance"));
  const first = await push(runs, { store });
  expect(first.runs.map(({ added }) => added).sort()).toEqual([false, true]);
  expect(first.runs[0]).toMatchObject({ id, address: `${store}/${id.slice(7, 19)}` });
  const before = keys();
  expect(before).toHaveLength(2);
  expect((await push(path, { store })).runs[0].added).toBe(false);
  expect(keys()).toEqual(before);
  for (const name of [id, id.slice(7, 8), id.slice(7, 15).toUpperCase()])
    expect(await pulled(`${store}/${name}`)).toEqual(readFileSync(path));
  expect(await show(id.slice(7, 19), { store })).toContain("echo one");
  await expect(show(`${store}/${"0".repeat(20)}`)).rejects.toThrow(`there is no run ${"0".repeat(20)} in ${store}`);
});

test("a prefix that fits two runs is refused", async () => {
  const { store, runs } = setUp();
  const ids = [];
  for (let made = 0; made < 17; made++) ids.push((await makeRun(runs, `run${made}`)).id[7]);
  await push(runs, { store });
  await expect(show(`${store}/${ids.find((digit, at) => ids.indexOf(digit) !== at)}`)).rejects.toThrow(
    "fits more than one run",
  );
});

test("signatures from two machines both stay, whichever file is pushed last", async () => {
  const { folder, store, runs } = setUp();
  const { path } = await makeRun(runs, "one");
  for (const name of ["a", "b", "c"]) await keygen(join(folder, `${name}.key`));
  for (const name of ["a", "b"]) {
    copyFileSync(path, join(folder, name));
    await sign(join(folder, name), { key: join(folder, `${name}.key`) });
  }
  const added = [];
  for (const file of [path, join(folder, "a"), join(folder, "b"), join(folder, "a"), path])
    added.push((await push(file, { store })).runs[0].addedSignatures);
  expect(added).toEqual([0, 1, 1, 0, 0]);
  const {
    runs: [{ file }],
  } = await sign(store, { key: join(folder, "c.key") });
  expect(await verify(file)).toMatchObject({ status: "intact", signatures: [{}, {}, {}] });
});

test("an unfinished run is stored, and doesn't take the place of the same run with its seal", async () => {
  const { store, runs, pulled } = setUp();
  const whole = readFileSync((await makeRun(runs, "one")).path);
  const cut = whole.subarray(0, -107);
  writeFileSync(join(runs, "a-cut.instance"), cut);
  const pushed = await push(runs, { store });
  expect(await Promise.all(pushed.runs.map(({ address }) => pulled(address)))).toEqual([cut, whole]);
});

test("what doesn't have its id is neither pushed nor pulled", async () => {
  const { store, runs, keys, pulled } = setUp();
  const [one, other, cut] = [
    await makeRun(runs, "one"),
    await makeRun(runs, "other"),
    await makeRun(runs, "cut", { isFinished: false }),
  ];
  const { runs: pushed } = await push([one.path, cut.path], { store });
  for (const { id, address } of pushed) {
    copyFileSync(other.path, join(store, `by-id/${id.slice(7)}.instance`));
    await expect(pulled(address)).rejects.toMatchObject({ code: "damaged" });
  }
  const before = keys();
  writeFileSync(other.path, readFileSync(other.path, "latin1").replace("other", "OTHER"), "latin1");
  expect((await push(other.path, { store })).errors[0].error.code).toBe("damaged");
  expect(keys()).toEqual(before);
});

test("a run that a push left unlisted is listed by the next, and a damaged page is named", async () => {
  const { store, runs, keys } = setUp();
  await makeRun(runs, "one");
  await makeRun(runs, "older", { startedAt: Date.now() - DAY_MS });
  await push(runs, { store });
  const pages = keys().filter((key) => key.startsWith("by-day"));
  rmSync(join(store, pages[0]));
  expect(names(await list(store))).toEqual(["one"]);
  await push(runs, { store });
  expect(names(await list(store))).toEqual(["older", "one"]);
  writeFileSync(join(store, pages[0]), "{}");
  expect(await list(store)).toMatchObject({ runs: [{}], errors: [{ error: { code: "damaged" } }] });
  await expect(prune({ store, olderThan: 1, yes: true })).rejects.toMatchObject({ code: "damaged" });
});

test("labels and times select the same runs from a folder and from a store", async () => {
  const { store, runs } = setUp();
  const now = Date.now();
  await makeRun(runs, "a", { startedAt: now - 3 * DAY_MS, labels: { task: "1841", team: "pay" }, code: 1 });
  await makeRun(runs, "b", { startedAt: now - 2 * DAY_MS, labels: { task: "1842" }, code: 1 });
  await makeRun(runs, "c", { startedAt: now - 2 * DAY_MS + 1 });
  await push(runs, { store });
  for (const place of [runs, store]) {
    for (const [options, expected] of [
      [{ withLabels: ["task=1841"] }, ["a"]],
      [{ withLabels: ["task"] }, ["a", "b"]],
      [{ withLabels: ["task", "team=pay"] }, ["a"]],
      [{ withLabels: ["constructor"] }, []],
      [{ since: now - 2 * DAY_MS }, ["b", "c"]],
      [{ until: now - 2 * DAY_MS + 1 }, ["a", "b"]],
      [{ since: now }, []],
    ]) {
      expect(names(await list(place, options))).toEqual(expected);
      expect((await group(place, options)).total).toBe(expected.length);
      expect((await Array.fromAsync(grep("^[abc]$", place, options))).length).toBe(expected.length);
    }
  }
  expect((await list(store)).runs[0].labels).toEqual({ task: "1841", team: "pay" });
});

test("a stored run keeps its shard when the store grows", async () => {
  const { store, runs } = setUp();
  const shards = async () => {
    await push(runs, { store });
    const { files } = await findInstances(store);
    return [1, 2, 3].map((index) => shardOf(files, { index, count: 3 }, new Map(files.map((file) => [file, 0]))));
  };
  for (let made = 0; made < 8; made++) await makeRun(runs, `run${made}`);
  const before = await shards();
  for (let made = 8; made < 12; made++) await makeRun(runs, `run${made}`);
  const after = await shards();
  expect(after.flat()).toHaveLength(12);
  for (const [index, shard] of before.entries()) expect(after[index]).toEqual(expect.arrayContaining(shard));
});

test("prune lists, deletes only with yes, needs no key, and leaves what isn't ours", async () => {
  const { folder, store, runs, keys } = setUp();
  const { identity, encryptTo } = await newIdentity(folder, "key");
  const hour = Math.floor((Date.now() - 40 * DAY_MS) / 3_600_000) * 3_600_000;
  const [old] = [
    await makeRun(runs, "old", { startedAt: hour }),
    await makeRun(runs, "kept", { startedAt: hour + 3_000_000 }),
  ];
  await push(runs, { store, encryptTo });
  const [stray, fresh, foreign] = [`${"a".repeat(64)}.instance`, `${"b".repeat(64)}.instance`, "notes.txt"].map(
    (name) => join(store, "by-id", name),
  );
  for (const path of [stray, fresh, foreign]) writeFileSync(path, "");
  for (const path of [stray, foreign]) utimesSync(path, 1000, 1000);
  const [before, olderThan] = [keys(), Date.now() - hour - 1_000_000];
  const found = await prune({ store, olderThan });
  expect([found.map(({ id }) => id), keys()]).toEqual([[`sha256:${"a".repeat(64)}`, old.id], before]);
  expect(await prune({ store, olderThan, yes: true })).toEqual(found);
  expect([stray, fresh, foreign].map(existsSync)).toEqual([false, true, true]);
  expect(keys().filter((key) => key.includes(old.id.slice(7)))).toEqual([]);
  expect(names(await list(store, { identity }))).toEqual(["kept"]);
  await expect(prune({ store: runs, olderThan })).rejects.toThrow("is no store");
});

test("an encrypted store holds no text of a run, and any one of its keys reads it", async () => {
  const { folder, store, runs, keys, pulled } = setUp();
  const asOnWindows = (key) => `\ufeff# public key\r\n${key.toLowerCase()} \r\n`;
  const [ada, bo, eve] = [
    await newIdentity(folder, "ada"),
    await newIdentity(folder, "bo", asOnWindows),
    await newIdentity(folder, "eve"),
  ];
  const { path } = await makeRun(runs, "refund-order", { labels: { customer: "acme-corp" } });
  const {
    runs: [{ address }],
  } = await push(runs, { store, encryptTo: [...ada.encryptTo, ...bo.encryptTo] });
  expect((await push(runs, { store, encryptTo: [...bo.encryptTo, ...ada.encryptTo] })).runs[0].added).toBe(false);
  expect(
    keys()
      .map((key) => key + readFileSync(join(store, key), "latin1"))
      .join(),
  ).not.toMatch(/refund|acme|customer|echo/);
  for (const { identity } of [ada, bo]) {
    expect(names(await list(store, { identity, withLabels: ["customer=acme-corp"] }))).toEqual(["refund-order"]);
    expect(await pulled(address, { identity })).toEqual(readFileSync(path));
  }
  await expect(list(store)).rejects.toThrow(`1 run in ${store} is encrypted: give the option identity`);
  await expect(show(address, { identity: eve.identity })).rejects.toThrow("is encrypted for other keys");
  await push(runs, { store, encryptTo: eve.encryptTo });
  expect(await pulled(address, { identity: eve.identity })).toEqual(readFileSync(path));
});

test("a run that is also stored in the clear gets a warning, and a wrong key is refused unseen", async () => {
  const { folder, store, runs } = setUp();
  const { encryptTo, key } = await newIdentity(folder, "key");
  const warnings = [];
  await makeRun(runs, "one");
  for (const recipient of [key, encryptTo[0].slice(0, -1), "ssh-ed25519 AAAA"]) {
    const { message } = await push(runs, { store, encryptTo: [recipient] }).catch((error) => error);
    expect([message.includes("takes a public key of age"), message.includes(recipient), existsSync(store)]).toEqual([
      true,
      false,
      false,
    ]);
  }
  await push(runs, { store });
  await push(runs, { store, encryptTo, onWarning: (warning) => warnings.push(warning) });
  expect(warnings).toEqual([expect.stringContaining("without encryption too")]);
});

test("a local age file opens, armored or not, and a damaged one doesn't", async () => {
  const { folder, runs } = setUp();
  const { identity, encryptTo } = await newIdentity(folder, "key");
  const { path, id } = await makeRun(folder, "one");
  const encrypter = new Encrypter();
  encrypter.addRecipient(encryptTo[0]);
  const bytes = await encrypter.encrypt(readFileSync(path));
  mkdirSync(runs);
  const armored = armor.encode(bytes);
  const files = { a: bytes, b: armored, c: `\ufeff${armored.replaceAll("\n", "\r\n")}`, d: bytes.subarray(0, -1) };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(runs, `${name}.instance.age`), content);
  expect(await list(runs, { identity })).toMatchObject({
    runs: [{ id }, { id }, { id }],
    errors: [{ error: { code: "damaged" } }],
  });
  using instance = await openInstance(join(runs, "a.instance.age"), { identity });
  expect(await instance.stdout.text()).toBe("one");
  await expect(show(join(runs, "a.instance.age"), { identity: [path] })).rejects.toThrow(
    "holds no line that starts with",
  );
});

test("an encrypted run is pushed only encrypted, and an encrypted file isn't signed", async () => {
  const { folder, store, runs } = setUp();
  const { identity, encryptTo } = await newIdentity(folder, "key");
  await makeRun(runs, "one");
  await push(runs, { store, encryptTo });
  const [file, other] = [join(store, "by-id", readdirSync(join(store, "by-id"))[0]), join(folder, "other")];
  for (const from of [store, file]) {
    const { errors } = await push(from, { store: other, identity });
    expect([errors[0]?.error.message, existsSync(other)]).toEqual([expect.stringContaining("in the clear"), false]);
  }
  expect((await push([store, file], { store: other, identity, encryptTo })).runs).toHaveLength(2);
  await keygen(join(folder, "signer"));
  const { errors } = await sign(file, { key: join(folder, "signer"), identity });
  expect(errors[0].error.message).toContain("it is encrypted");
});

test("a folder that can't be written is a store that is down, and no run is said to be there", async () => {
  const { folder, runs } = setUp();
  copyFileSync((await makeRun(runs, "one")).path, join(runs, "again.instance"));
  writeFileSync(join(folder, "file"), "");
  const pushed = [];
  const pushing = push(runs, { store: join(folder, "file/store"), onResult: (run) => pushed.push(run) });
  await expect(pushing).rejects.toMatchObject({ code: "store" });
  expect(pushed).toEqual([]);
});

test("a store without runs isn't taken for a quiet day", async () => {
  const { store } = setUp();
  mkdirSync(join(store, "by-id"), { recursive: true });
  await expect(group(store, { since: 0 })).rejects.toThrow(`there is no run in ${store}`);
});

test("a report on an id names the store", async () => {
  const { store, runs } = setUp();
  const id = (await makeRun(runs, "one")).id.slice(7, 19);
  await push(runs, { store });
  expect(await report(id, { store })).toContain(`codeinstances replay ${store}/${id}\n`);
});

test("a new store is private, and one that exists keeps its mode", async () => {
  const { folder, store, runs } = setUp();
  await makeRun(runs, "one");
  chmodSync(folder, 0o755);
  for (const place of [store, folder]) await push(runs, { store: place });
  expect([store, folder].map((place) => statSync(place).mode & 0o777)).toEqual([0o700, 0o755]);
});

test.each(["s3://", "s3://key:secret@bucket/a", "s3://bucket/../a", "https://key:secret@host/bucket"])(
  "%s is refused",
  async (store) => {
    const { code, message } = await prune({ store, olderThan: 1 }).catch((error) => error);
    expect([code, message.includes("secret")]).toEqual(["usage", false]);
  },
);

test.each([false, true])(
  "whatever shares a request says that it may hold a token, unless it is finished: %p",
  async (isFinished) => {
    const { store, runs } = setUp();
    const { path } = await makeRun(runs, "login", { scope: { kind: "request", name: "POST /login" }, isFinished });
    const texts = [await show(path)];
    const onWarning = (warning) => texts.push(warning);
    await push(path, { store, onWarning });
    await view(path, { onWarning });
    await report(path, { onWarning });
    await exportRun(path, { format: "har", onWarning });
    expect(texts.filter((text) => text.includes("may still hold a token"))).toHaveLength(isFinished ? 0 : 5);
  },
);
