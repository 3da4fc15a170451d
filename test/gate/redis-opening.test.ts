import { expect } from "bun:test";
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { testAuthority } from "../support/authority.ts";
import { startRedis } from "../support/redis.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { fileWith, javascript, otherAuthority, privateAuthority, python, recordClients } from "./databases.ts";
import { describeGate, ONE_RUNTIME } from "./support.ts";

const test = testWith("redis", "redis-cli", "python");
const host = "127.0.0.1";

describeGate("connecting to Redis", (runtime) => {
  test("a private authority or no checking is recorded inside TLS, on port 6380 too", async () => {
    const { url, port, stop } = await startRedis({ tls: privateAuthority.identity, port: 6380 });
    const ca = privateAuthority.certificate;
    const { printed, stderr, replay } = await recordClients(runtime, [
      javascript(runtime, "ioredis", { host, port, tls: { ca } }),
      javascript(runtime, "ioredis", { host, port, tls: { rejectUnauthorized: false } }),
      javascript(runtime, "redis", { host, port, tls: true, ca }),
      python("redis", url, { ssl_ca_certs: fileWith(ca) }),
      python("redis", url, { ssl_cert_reqs: "none" }),
      python("async_redis", url, { ssl_ca_data: ca }),
    ]);
    for (const block of printed) expect(block).toStartWith("ok");
    expect(stderr).not.toContain("not recorded");
    await stop();
    await replay();
  });

  test("a Unix socket of any name is caught without the gate, and a missing one fails as it would", async () => {
    const { socket, stop } = await startRedis();
    const [path, missing] = [join(dirname(socket), "my cache"), join(dirname(socket), "gone")];
    symlinkSync(socket, path);
    const commands = [
      ...["redis", "async_redis", "async_redis@uvloop"].map((client) => python(client, `unix://${encodeURI(path)}`)),
      javascript(runtime, "ioredis", { path }),
      javascript(runtime, "redis", { path }),
      python("redis", `unix://${missing}`),
      javascript(runtime, "redis", { path: missing }),
    ];
    const { printed, replay } = await recordClients(runtime, commands, { flags: ["--no-gate"] });
    expect(printed.map((block) => block.split(" ")[0]).join()).toBe("ok,ok,ok,ok,ok,failed,failed");
    await stop();
    await replay(["--no-gate"]);
  });
});

describeGate(
  "Redis over TLS",
  (runtime) => {
    test("a server that the client would reject is rejected, even if the recorder trusts it", async () => {
      const { port, cli } = await startRedis({ tls: true });
      const ca = otherAuthority.certificate;
      const { printed } = await recordClients(runtime, [
        javascript(runtime, "ioredis", { host, port, tls: { ca } }),
        javascript(runtime, "redis", { host, port, tls: true, ca }),
      ]);
      for (const block of printed) expect(block).toContain("UNABLE_TO_VERIFY_LEAF_SIGNATURE");
      const other = await startRedis({ tls: privateAuthority.identity });
      const refused = await recordClients(runtime, [python("redis", other.url, { ssl_ca_data: ca })]);
      expect(refused.printed[0]).toContain("CERTIFICATE_VERIFY_FAILED");
      expect(cli("info", "commandstats") + other.cli("info", "commandstats")).not.toContain("cmdstat_time");
    });

    test("client certificates work on the first connection, and are named", async () => {
      const { cert, key } = testAuthority.identity;
      const roots = fileWith(testAuthority.certificate);
      const settings = { "tls-auth-clients": "yes", "tls-ca-cert-file": roots };
      const { url, port, endpoint } = await startRedis({ tls: true, settings });
      const { printed, stderr, workspace } = await recordClients(runtime, [
        python("redis", url, { ssl_ca_certs: roots, ssl_certfile: fileWith(cert), ssl_keyfile: fileWith(key) }),
        javascript(runtime, "ioredis", { host, port, tls: { cert, key, ca: testAuthority.certificate } }),
      ]);
      for (const block of printed) expect(block).toStartWith("ok");
      expect(stderr).toContain(`not recorded: ${endpoint} (the client has a certificate of its own`);
      expect((await workspace.report()).kinds).toContain("refused-connection");
    });

    test("the server is reached directly where the program has an HTTP proxy", async () => {
      const [plain, secure] = [await startRedis(), await startRedis({ tls: privateAuthority.identity })];
      const proxy = `http://127.0.0.1:${await closedPort()}`;
      const commands = [python("redis", plain.url), python("redis", secure.url, { ssl_cert_reqs: "none" })];
      const { printed } = await recordClients(runtime, commands, { env: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } });
      for (const block of printed) expect(block).toStartWith("ok");
    });
  },
  ONE_RUNTIME,
);
