import { describe, expect, test } from "bun:test";
import { encodeResponseHead } from "../../src/wire/http1-encoder.ts";
import { Http1Parser, MAX_HEAD_BYTES } from "../../src/wire/http1-parser.ts";
import { latin1, parse, parseBothWays } from "./http1.ts";

describe("requests", () => {
  test("keep the target, and headers' order, case, repeats and bytes", () => {
    const { request, chunks, leftover } = parseBothWays(
      "\r\nPOST /a/../b%2f?x HTTP/1.1\r\nX-b: 1\r\nx-A:\t\xe9\xa0 \r\nX-b: 2\r\nContent-Length: 2\r\n\r\nhiGET",
    );
    expect(request).toEqual({
      method: "POST",
      url: "/a/../b%2f?x",
      version: "1.1",
      headers: [
        ["X-b", "1"],
        ["x-A", "\xe9\xa0"],
        ["X-b", "2"],
        ["Content-Length", "2"],
      ],
    });
    expect([chunks, leftover]).toEqual([["hi"], "GET"]);
  });

  test.each([
    ["Content-Length: 1\r\nTransfer-Encoding: chunked", "both Content-Length and Transfer-Encoding"],
    ["Content-Length: 1\r\nContent-Length: 2", "isn't one whole number"],
    ["Content-Length: +1", "isn't one whole number"],
    ["Transfer-Encoding: chunked, gzip", "single chunked"],
    ["Transfer-Encoding: chunked, chunked", "single chunked"],
    ["Content-Length : 1", "not a valid header"],
    ["no colon", "not a valid header"],
    ["Content-Length:", "isn't one whole number"],
    ["Content-Length: 1\xa0", "isn't one whole number"],
    ["Content-Length: \v1", "isn't one whole number"],
    ["Transfer-Encoding: \fchunked", "single chunked"],
    ["Transfer-Encoding: chunked,", "single chunked"],
    ["Transfer-Encoding: chunked\r\nTransfer-Encoding:", "single chunked"],
    ["Transfer-Encoding:\r\n chunked", "folded"],
    [" Content-Length: 1", "folded"],
    ["X: a\rContent-Length: 1", "not a valid header"],
    ["Host: a\r\nhOST: a", "more than one Host"],
  ])("with %j are refused", (headers, cause) => {
    const { request, last } = parseBothWays(`POST / HTTP/1.1\r\n${headers}\r\n\r\n`);
    expect(request).toBeUndefined();
    expect(last.message).toContain(cause);
  });

  test.each([
    ["POST / HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n", "HTTP/1.0"],
    ["CONNECT a:1 HTTP/1.1\r\nContent-Length: 1\r\n\r\n", "has a body"],
    ["EHLO me\r\n", "not an HTTP request line"],
  ])("such as %j are refused", (text, cause) => {
    expect(parseBothWays(text).last.message).toContain(cause);
  });

  test.each([
    ["1\na", "CRLF"],
    ["1\r\na\n", "CRLF"],
    ["1\r\nab", "longer than its size"],
    ["1\r\na\r\r", "longer than its size"],
    ["1;a\rb\r\n", "not a chunk size"],
    ["0\r\nGET / HTTP/1.1\r\n\r\n", "not a valid header"],
    ["0\r\nA: 1\r\n 2\r\n\r\n", "folded"],
  ])("with the chunks %j fail", (body, cause) => {
    const text = `POST / HTTP/1.1\r\nTransfer-Encoding: gzip, Chunked\r\n\r\n${body}`;
    expect(parseBothWays(text).last.message).toContain(cause);
  });

  test("with endless headers are refused at the limit", () => {
    expect(parse(`GET / HTTP/1.1\r\nX: ${"a".repeat(MAX_HEAD_BYTES)}`).last.message).toContain("over the limit");
  });
});

describe("responses", () => {
  test("give interim heads, chunks and trailers", () => {
    const { responses, chunks, last } = parseBothWays(
      "HTTP/1.1 103 Early Hints\nLink: a\n b\n\nHTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n01\r\nc\r\n0\r\nSum: 3\r\n\r\n",
      "GET",
    );
    expect(responses.map(({ status, reason }) => [status, reason])).toEqual([
      [103, "Early Hints"],
      [200, ""],
    ]);
    expect(responses[0].headers).toEqual([["Link", "a b"]]);
    expect([chunks, last]).toEqual([["ab", "c"], { kind: "end", trailers: [["Sum", "3"]] }]);
  });

  test.each([
    ["HEAD", 200],
    ["GET", 204],
    ["GET", 304],
    ["CONNECT", 200],
  ])("to %s with %d have no body", (method, status) => {
    const { last, leftover } = parseBothWays(`HTTP/1.1 ${status} X\r\nContent-Length: 4\r\n\r\nnext`, method);
    expect([last, leftover]).toEqual([{ kind: "end" }, "next"]);
  });

  test.each([
    ["2, 3", ["ab"]],
    ["2\r\nContent-Length: 3", ["ab"]],
    ["two", ["abc"]],
  ])("with the length %j are left for the program to judge", (length, body) => {
    const { responses, chunks } = parseBothWays(`HTTP/1.1 200 OK\r\nContent-Length: ${length}\r\n\r\nabc`, "GET");
    expect([responses.length, chunks]).toEqual([1, body]);
  });

  test("in another protocol fail at their first line", () => {
    expect(parseBothWays("SSH-2.0-x\r\n", "GET").last.message).toContain("not an HTTP status line");
  });

  test("may fold a header as often as the limit allows", () => {
    const { responses } = parse(`HTTP/1.1 204 X\r\nA:\r\n${" b\n".repeat(340_000)} \r\n\r\n`, "GET");
    expect(responses[0].headers).toEqual([["A", "b ".repeat(340_000).trim()]]);
  });

  test.each(["-1", "0x2", "2 2", "", "fffffffffffffffff"])(
    "with the chunk size %j fail after the good chunks",
    (size) => {
      const { chunks, last } = parseBothWays(
        `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n${size}\r\n`,
        "GET",
      );
      expect([chunks, last.reason]).toEqual([["a"], "protocol"]);
    },
  );

  test.each([
    ["", "closed", "end"],
    ["", "reset", "failure"],
    ["Content-Length: 9\r\n", "closed", "failure"],
  ])("with headers %j, once %s, give %s", (headers, reason, kind) => {
    const parser = new Http1Parser("GET");
    parser.feed(Buffer.from(`HTTP/1.0 200 OK\r\n${headers}\r\nabc`));
    expect(parser.close({ reason, message: "" })[0].kind).toBe(kind);
  });
});

test("a response's line that is no header is passed on as it is", () => {
  const text = "HTTP/1.1 204 No Content\r\nno colon\r\n\r\n";
  expect(latin1(encodeResponseHead(parseBothWays(text, "GET").responses[0]))).toBe(text);
});

test("a stored header can't start another one", () => {
  const headers = [["X", "a\r\nEvil: 1\u010d\u010aMore: 2"]];
  const text = latin1(encodeResponseHead({ status: 200, reason: "OK\n", version: "1.1", headers }));
  expect(text).toBe("HTTP/1.1 200 OK \r\nX: a  Evil: 1  More: 2\r\n\r\n");
});
