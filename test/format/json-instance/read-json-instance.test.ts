import { expect, test } from "bun:test";
import { readJsonInstance } from "../../../src/format/json-instance/read-json-instance.ts";
import { bytesSource } from "../../../src/format/reader.ts";
import { bodyPieces, originsOf, readWhole } from "../../../src/model/run.ts";
import { codecs } from "../../../src/runtime/codecs.ts";
import { idOfText, jsonInstance, saved, signatureOn } from "./fixtures.ts";

const read = (content) => readJsonInstance(bytesSource(Buffer.from(content)), codecs, "f");
const request = { method: "GET", url: "https://api.test/a" };
const plain = jsonInstance();

test("the id covers unknown members, numbers as spelled, and names in the order of their UTF-8", async () => {
  const known = '"created":"2026-01-01T00:00:00Z","format":"codeinstances/0","result":{"exit_code":0}';
  const id = idOfText(
    `{${known},"x":[1.0,1E3,-0,18446744073709551615,"<\\u001f\\n\\u2028é/\x7f\uFFFD"],"\uFF5E":true,"😀":null}`,
  );
  const file = `{"😀": null, "\\uff5e": true, "id": "${id}", ${known},
    "x": [1.0, 1E3, -0, 18446744073709551615, "\\u003c\\u001F\\u000a\u2028\\u00e9\\/\\u007f\\ud800"]}`;
  expect((await read(file)).id).toBe(id);
  await expect(read(file.replace("1.0", "1"))).rejects.toThrow("f is damaged: its content doesn't match its id");
});

test("a BOM, CRLF and UTF-16 change nothing", async () => {
  const text = `\uFEFF${saved(plain).replaceAll("\n", "\r\n")}`;
  for (const content of [text, Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    expect((await read(content)).id).toBe(JSON.parse(saved(plain)).id);
  }
});

test("files with one id have their headers in one order", async () => {
  const header = { B: ["2", "1"], A: ["3"] };
  const run = await read(withCall({ response: { status: 204, header } }));
  expect(run.calls[0].response.headers.join(" ")).toBe("A,3 B,2 B,1");
});

test("signatures are checked, and other algorithms are named as unchecked", async () => {
  const { signatures } = await read(saved({ ...plain, signatures: [signatureOn(plain), { alg: "rsa" }] }));
  expect(signatures).toMatchObject([
    { signer: "Release bot", checked: true },
    { algorithm: "rsa", checked: false },
  ]);
});

const signedWith = (change) => saved({ ...plain, signatures: [{ ...signatureOn(plain), ...change }] });
const withCall = (call) => saved(jsonInstance({ calls: [{ seq: 1, kind: "http", request, ...call }] }));

test.each([
  ["signatures[0] isn't a valid signature by its key", signedWith({ signer: "Someone else" })],
  ["signatures[0] isn't a valid signature by its key", signedWith({ public_key: "AAAA" })],
  ["signatures[0] was made for other content", saved({ ...plain, tool: "x", signatures: [signatureOn(plain)] })],
  ['the member "argv" is repeated', saved(plain).replace('"argv"', '"\\u0061rgv": [], "argv"')],
  ["its JSON is cut short", saved(plain).slice(0, 90)],
  ["id is missing", JSON.stringify(plain)],
  ["calls[0].response is missing", withCall({})],
  ["calls[0].response.status is missing", withCall({ response: {} })],
  ["calls[0].response.body.base64 isn't base64", withCall({ response: { status: 200, body: { base64: "*" } } })],
])("damage: %s", async (cause, content) => {
  await expect(read(content)).rejects.toMatchObject({ code: "damaged", message: `f is damaged: ${cause}` });
});

test("another version and deep nesting are refused by name, and other JSON is passed over", async () => {
  await expect(read(saved({ ...plain, format: "codeinstances/1" }))).rejects.toMatchObject({ code: "version" });
  await expect(read(`{"format":"codeinstances/0","x":${"[".repeat(1e6)}`)).rejects.toThrow("more than 200 levels");
  expect(await read('{"name":"package"}')).toBeUndefined();
});

test("a fork that timed out keeps its origins, bytes and signal", async () => {
  const response = { status: 200, header: { "Set-Cookie": ["a=1", "b=2"] }, body: { base64: "AP8=" } };
  const calls = [{ from_seq: 1 }, { given: true }, {}].map((origin, index) => {
    return { seq: index + 1, kind: "http", at_ms: index, request, response, ...origin };
  });
  const result = { exit_code: -1, signal: "killed", timed_out: true, duration_ms: 9 };
  const run = await read(saved(jsonInstance({ calls, result, fork: { parent: "sha256:00", at: 2 } })));
  expect(run.start).toMatchObject({ startedAt: Date.parse("2026-03-04T04:06:07.123Z"), fork: { at: 2 } });
  expect([...originsOf(run).values()].map(({ source }) => source)).toEqual(["recording", "given", "live"]);
  expect([...readWhole(bodyPieces(run.calls[2], "response"))]).toEqual([0, 255]);
  expect(run.calls[0].response.headers.join(" ")).toBe("Set-Cookie,a=1 Set-Cookie,b=2 Content-Length,2");
  expect(run.exit).toMatchObject({ code: null, signal: "SIGKILL", timedOut: true, time: 9 });
});

test("a body that is shorter than its Content-Length, or that comes with an error, isn't whole", async () => {
  const message = (text) => ({ header: { "Content-Length": ["30"] }, body: { text } });
  const outcome = async (call) => {
    const { calls, start } = await read(withCall(call));
    return [calls[0].finished, start.caveats?.join()];
  };
  expect(await outcome({ response: { status: 200, ...message("half") } })).toEqual([
    false,
    expect.stringContaining("response body of call 1 (has 4 of 30 bytes)"),
  ]);
  expect(await outcome({ response: { status: 200 }, error: "unexpected EOF" })).toEqual([
    false,
    expect.stringContaining("response body of call 1,"),
  ]);
  expect(await outcome({ request: { ...request, ...message("half") }, response: { status: 200 } })).toEqual([
    true,
    expect.stringContaining("request body of call 1 (has 4 of 30 bytes)"),
  ]);
  expect(await outcome({ response: { status: 200, ...message("key=[REDACTED]") } })).toEqual([true, undefined]);
  expect(await outcome({ response: { status: 304, ...message("") } })).toEqual([true, undefined]);
});
