import { describe, expect, test } from "bun:test";
import { brotliCompressSync, gzipSync, zstdCompressSync } from "node:zlib";
import { meaning } from "../../match/meaning.ts";

const url = (url) => ({ url });
const form = (body) => ({ body, headers: { "Content-Type": "application/x-www-form-urlencoded" } });
const encoded = (name, compress) => ({ body: compress('{"a": 1}'), headers: { "Content-Encoding": name } });
const nested = (depth, core) => "[".repeat(depth) + core + "]".repeat(depth);
const aws = (n) => `X-Amz-Credential=K${n}%2F2025010${n}&X-Amz-Date=${n}&X-Amz-Expires=${n}&X-Amz-Signature=${n}`;
function multipart(boundary, ...parts) {
  const pieces = parts.map(
    ([name, value]) => `--${boundary}\r\nContent-Disposition: form-data; name=${name}\r\n\r\n${value}\r\n`,
  );
  return {
    body: `${pieces.join("")}--${boundary}--\r\n`,
    headers: { "content-type": `Multipart/Form-Data; Boundary="${boundary}"` },
  };
}

describe("the same request", () => {
  test.each([
    ["key order, space and escapes", '{"a":"é/","b":[1]}', '{ "b": [ 1 ],\r\n"a": "\\u00e9\\/" }'],
    ["a BOM", '\uFEFF{"a":1}', '{"a":1}'],
    ["number spellings", "[1.0,100,0.5,0]", "[1.00,1E+2,5e-1,-0.0]"],
    ["query order and escapes", url("/?a=x+y&b=%C3%A9"), url("/?b=%c3%a9&a=x%20y")],
    ["form order", form("a=1&b=2"), form("b=2&a=%31")],
    ["JSON called a form", form('{"a":1,"b":2}'), '{"b":2,"a":1}'],
    ["a boundary", multipart("x(+", ["a", "1"], ["b", "2"]), multipart("y", ['"b"', "2"], ["a", "1"])],
    ["gzip and br", encoded("gzip", gzipSync), encoded("br", brotliCompressSync)],
    ["zstd and none", encoded("zstd", zstdCompressSync), '{"a":1}'],
    ["AWS v4", url(`/?${aws(1)}`), url(`/?${aws(2)}&X-Amz-Security-Token=t`)],
    ["AWS v2", url("/?AWSAccessKeyId=a&Expires=1&Signature=x"), url("/?AWSAccessKeyId=b&Expires=2&Signature=y")],
    ["GCS", url(`/?${aws(1).replaceAll("Amz", "Goog")}`), url(`/?${aws(2).replaceAll("Amz", "Goog")}`)],
    ["Azure", url("/?sv=1&sp=r&st=1&se=2&sig=x"), url("/?sv=1&sp=r&st=3&se=4&sig=y")],
    ["a signed URL as a value", `["https://s3.test/a?${aws(1)}"]`, `["https://s3.test/a?${aws(2)}"]`],
    ["other headers", { headers: { "User-Agent": "a" } }, { headers: { Upgrade: "h2c" } }],
  ])("%s", (_, a, b) => expect(meaning(a)).toBe(meaning(b)));
});

describe("another request", () => {
  test.each([
    ["integers that round alike", "[9007199254740993]", "[9007199254740992]"],
    ["huge exponents", "[1e400]", "[1e401]"],
    ["a number and a string", "[1]", '["1e0"]'],
    ["space in a prompt", '{"p":"a b"}', '{"p":"a  b"}'],
    ["JSON inside a prompt", '["{\\"a\\":1}"]', '["{\\"a\\": 1}"]'],
    ["JSON in a plain part", multipart("x", ["p", '{"a":1}']), multipart("x", ["p", '{"a": 1}'])],
    ["text after a look-alike boundary", multipart("x", ["p", "\r\n--x--a"]), multipart("x", ["p", "\r\n--x--b"])],
    ["prose called a form", form("x=1 and&y=2"), form("y=2&x=1 and")],
    ["array order", "[1,2]", "[2,1]"],
    ["__proto__", '{"__proto__":{"a":1}}', '{"__proto__":{"a":2}}'],
    ["a duplicate key", '{"a":1,"a":3}', '{"a":2,"a":3}'],
    ["deep nesting", nested(100_000, "1"), nested(100_000, "2")],
    ["the order of repeats", url("/?a=1&a=2"), url("/?a=2&a=1")],
    ["bytes that aren't UTF-8", url("/?a=%FF"), url("/?a=%FE")],
    ["expires with no signature", url("/?Expires=1"), url("/?Expires=2")],
    ["another signed object", url(`/?versionId=1&${aws(1)}`), url(`/?versionId=2&${aws(1)}`)],
    ["a range", { headers: { Range: "bytes=0-1" } }, { headers: { Range: "bytes=2-3" } }],
    ["a condition", { headers: { "If-None-Match": '"a"' } }, {}],
    ["an upgrade", { headers: { Upgrade: "WebSocket" } }, {}],
  ])("%s", (_, a, b) => expect(meaning(a)).not.toBe(meaning(b)));
});

describe("ignore rules", () => {
  const body = (n, prompt = "hi") => JSON.stringify({ m: [{ id: n }, { id: n, prompt }], id: 0 });
  test.each(["id", "m[*].id", "$..id", "$.m.*.id", "json:m[].id", `m[*]["id"]`, "/^[12]$/", '"id":\\d'])(
    "%s lets ids vary, and not the prompt",
    (rule) => {
      expect(meaning(body(1), [rule])).toBe(meaning(body(2), [rule]));
      expect(meaning(body(1), [rule])).not.toBe(meaning(body(1, "ho"), [rule]));
    },
  );

  test.each(["$.id", "m[0].id", "m[-1].id", "query:id"])("%s leaves other ids alone", (rule) => {
    expect(meaning(body(1), [rule])).not.toBe(meaning(body(2), [rule]));
  });

  test.each([
    ["ts", url("/?ts=1&q=a"), url("/?q=a")],
    ["meta[id]", form("meta%5Bid%5D=1&a=b"), form("meta%5Bid%5D=2&a=b")],
    ["form:n", multipart("x", ["n", "1"]), multipart("x", ["n", "2"])],
    ["header:Range", { headers: { range: "bytes=1-" } }, {}],
    ["req_[0-9]+", url("/req_1/x"), url("/req_22/x")],
    ["req-.*", '["req-1"]', '["req-2"]'],
    ["Today is \\w+", "Today is Monday.", "Today is Friday."],
  ])("%s", (rule, a, b) => {
    expect(meaning(a, [rule])).toBe(meaning(b, [rule]));
    expect(meaning(a)).not.toBe(meaning(b));
  });

  test.each([
    ["", "is empty"],
    ["m[*.id", "isn't a JSON path or a regular expression"],
    ["json:a b", "isn't a JSON path such as"],
    ["jsno:a", "put json:, query:"],
  ])("%p is refused", (rule, message) => expect(() => meaning("", [rule])).toThrow(message));
});
