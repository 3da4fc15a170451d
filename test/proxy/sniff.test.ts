import { expect, test } from "bun:test";
import net from "node:net";
import tls from "node:tls";
import { http1 } from "../../src/protocols/http/serve/wire-formats.ts";
import { sniff } from "../../src/proxy/tunnel/sniff.ts";

function realClientHello(options) {
  return new Promise((resolve) => {
    const server = net.createServer((socket) =>
      socket.once("data", (bytes) => {
        resolve(bytes);
        socket.destroy();
        server.close();
      }),
    );
    server.listen(0, "127.0.0.1", () =>
      tls.connect({ host: "127.0.0.1", port: server.address().port, ...options }).on("error", () => {}),
    );
  });
}

test("a ClientHello gives its name and protocols, once it is whole", async () => {
  const bytes = await realClientHello({ servername: "API.example.test", ALPNProtocols: ["h2", "http/1.1"] });
  expect(sniff(bytes)).toEqual({
    kind: "tls",
    hello: {
      serverName: "api.example.test",
      protocols: ["h2", "http/1.1"],
      random: expect.stringMatching(/^[\da-f]{64}$/),
      fingerprint: expect.any(String),
    },
  });
  for (let size = 1; size < bytes.length; size++) expect(sniff(bytes.subarray(0, size))).toBeUndefined();
});

test("a request line is waited for", () => {
  const line = Buffer.from("DELETE /a?b=c HTTP/1.1\r\n");
  for (let size = 1; size < line.length; size++) expect(sniff(line.subarray(0, size))).toBeUndefined();
  expect(sniff(line)).toEqual({ kind: "calls", format: http1 });
});

test.each([
  "GET /key\r\n",
  "PING\r\n",
  "* OK ready\r\n",
  "*IDN?\n",
  "*1\r\n:4\r\n",
  "EHLO me\r\n",
  "\0\0\0\b\x04\xd2\x17/",
  "SSH-2.0-x\r\n",
])("%j is another protocol", (text) => expect(sniff(Buffer.from(text, "latin1"))).toEqual({ kind: "other" }));

test("a client's fingerprint stays from one connection to the next, and differs from another client's", async () => {
  const options = [
    { servername: "a.test" },
    { servername: "a-much-longer-name.test" },
    { servername: "a.test", ALPNProtocols: ["h2"] },
  ];
  const [first, again, other] = (await Promise.all(options.map(realClientHello))).map((bytes) => sniff(bytes).hello);
  expect(again.fingerprint).toBe(first.fingerprint);
  expect(other.fingerprint).not.toBe(first.fingerprint);
});
