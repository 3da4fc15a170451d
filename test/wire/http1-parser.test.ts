import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { BodyEncoder, encodeResponseHead } from "../../src/wire/http1-encoder.ts";
import { Http1Parser, MAX_HEAD_BYTES } from "../../src/wire/http1-parser.ts";

const latin1 = (bytes) => Buffer.from(bytes).toString("latin1");

/** Feeds the text cut at the given offsets, and sums up what came out in a way that doesn't depend on the cuts. */
function parse(text, responseTo, cuts = []) {
  const parser = new Http1Parser(responseTo);
  const bytes = Buffer.from(text, "latin1");
  const seen = { responses: [], chunks: [], last: undefined, leftover: "" };
  const edges = [0, ...cuts.toSorted((a, b) => a - b), bytes.length];
  let chunkIsOpen = false;
  for (let index = 1; index < edges.length; index++) {
    const piece = bytes.subarray(edges[index - 1], edges[index]);
    if (parser.done) {
      seen.leftover += latin1(piece);
      continue;
    }
    for (const part of parser.feed(piece)) {
      if (part.kind === "response") seen.responses.push(part);
      else if (part.kind !== "data") seen.last = part;
      else {
        seen.chunks.push((chunkIsOpen ? seen.chunks.pop() : "") + latin1(part.bytes));
        chunkIsOpen = part.rest > 0 || !/chunked/i.test(text);
      }
    }
    seen.leftover += latin1(parser.leftover);
  }
  if (seen.last?.kind === "failure") seen.leftover = "";
  return { ...seen, request: parser.request };
}

function parseBothWays(text, responseTo) {
  const whole = parse(text, responseTo);
  expect(parse(text, responseTo, [...Array(text.length).keys()])).toEqual(whole);
  return whole;
}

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
  ])("with %j are refused", (headers, cause) => {
    const { request, last } = parseBothWays(`POST / HTTP/1.1\r\n${headers}\r\n\r\n`);
    expect(request).toBeUndefined();
    expect(last.message).toContain(cause);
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

describe("under any split of the input", () => {
  const bytesText = fc.uint8Array({ minLength: 1, maxLength: 40 }).map(latin1);
  const cutsOf = (text, picks) => picks.map((pick) => pick % (text.length + 1));
  const chunked = (chunks) =>
    `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join("")}0\r\nT: 1\r\n\r\n`;

  test("a message is encoded back to the same bytes", () => {
    const property = fc.property(fc.array(bytesText), fc.array(fc.nat()), (chunks, picks) => {
      const text = chunked(chunks);
      const [parser, encoder, output] = [new Http1Parser("GET"), new BodyEncoder("chunked"), []];
      const edges = [0, ...cutsOf(text, picks).sort((a, b) => a - b), text.length];
      for (let index = 1; index < edges.length; index++) {
        for (const part of parser.feed(Buffer.from(text.slice(edges[index - 1], edges[index]), "latin1"))) {
          if (part.kind === "response") output.push(encodeResponseHead(part));
          else encoder.encode(part, output);
        }
      }
      expect(output.map(latin1).join("")).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("a damaged message gives the same result", () => {
    const property = fc.property(
      fc.array(bytesText),
      fc.nat(),
      bytesText,
      fc.array(fc.nat()),
      (chunks, at, junk, picks) => {
        const good = chunked(chunks);
        const text = good.slice(0, at % good.length) + junk + good.slice(at % good.length);
        const joined = ({ chunks: pieces, ...rest }) => ({ ...rest, body: pieces.join("") });
        expect(joined(parse(text, "GET", cutsOf(text, picks)))).toEqual(joined(parse(text, "GET")));
      },
    );
    fc.assert(property, { seed: 2, numRuns: 500 });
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
