import { afterAll, expect, spyOn, test } from "bun:test";
import dns from "node:dns/promises";
import { once } from "node:events";
import net from "node:net";
import { lookup, lookupJustMade } from "../../src/runtime/network/lookups.ts";
import { network } from "../../src/runtime/network.ts";
import { socketOwners } from "../../src/runtime/process/socket-owners.ts";
import { LISTENING, socketRows } from "../../src/runtime/process/socket-table.ts";
import { cleanUp, cleanUpLater } from "../support/cleanup.ts";

afterAll(cleanUp);

test("a lookup serves one connection, to the same name", async () => {
  expect(await lookup("127.0.0.1")).toEqual(["127.0.0.1"]);
  expect(lookupJustMade("127.0.0.2")).toBeUndefined();
  const again = lookupJustMade("127.0.0.1");
  const found = await new Promise((resolve) => again("127.0.0.1", { all: true }, (_, all) => resolve(all)));
  expect(found).toEqual([{ address: "127.0.0.1", family: 4 }]);
  expect(lookupJustMade("127.0.0.1")).toBeUndefined();
});

test("a connection takes the addresses that were just looked up", async () => {
  const listener = await network.listen((connection) => connection.close());
  cleanUpLater(() => listener.close());
  const resolver = spyOn(dns, "lookup").mockResolvedValueOnce([{ address: "127.0.0.1", family: 4 }]);
  cleanUpLater(() => resolver.mockRestore());
  await lookup("localhost");
  (await network.connect({ host: "localhost", port: listener.port }, new AbortController().signal)).close();
  expect(lookupJustMade("localhost")).toBeUndefined();
});

test.skipIf(process.platform !== "linux")(
  "the table of sockets has a listener and both ends of its connection",
  async () => {
    const server = net.createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address();
    const client = net.connect(port, "127.0.0.1");
    await once(client, "connect");
    cleanUpLater(() => void [client.destroy(), server.close()]);
    const rows = [...socketRows("tcp")];
    const listener = rows.find(({ state, localPort }) => state === LISTENING && localPort === port);
    expect(listener.inode).toMatch(/^[1-9]\d*$/);
    expect(rows).toContainEqual(expect.objectContaining({ localPort: client.localPort, remotePort: port }));
    expect(rows).toContainEqual(expect.objectContaining({ localPort: port, remotePort: client.localPort }));
  },
);

test.skipIf(process.platform !== "linux")("a process is seen to begin and to stop listening", async () => {
  const owners = socketOwners();
  const before = owners.listening(process.pid).ports;
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  const during = owners.listening(process.pid).ports;
  await once(server.close(), "close");
  expect([before, during, owners.listening(process.pid).ports].map((ports) => ports.includes(port))).toEqual([
    false,
    true,
    false,
  ]);
});
