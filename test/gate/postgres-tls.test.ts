import { expect } from "bun:test";
import { testAuthority } from "../support/authority.ts";
import { startPostgres } from "../support/postgres.ts";
import { testWith } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";
import {
  fileWith,
  javascript,
  keptBytes,
  otherAuthority,
  privateAuthority,
  psql,
  python,
  recordClients,
} from "./databases.ts";
import { describeGate, ONE_RUNTIME } from "./support.ts";

const test = testWith("postgres", "psql", "python", "unshare");
const OVER_TLS = /^ok \S+ (t|true|True)\b/;

async function privateServer(options = {}) {
  const server = await startPostgres({ tls: privateAuthority.identity, ...options });
  const url = (query = "", host = "127.0.0.1") => `postgresql://agent@${host}:${server.port}/postgres?${query}`;
  const login = { host: "127.0.0.1", port: server.port, user: "agent", database: "postgres" };
  return { ...server, url, login, env: { PGPASSWORD: server.password }, roots: fileWith(privateAuthority.certificate) };
}

describeGate("PostgreSQL with a private authority", (runtime) => {
  test("JavaScript clients are recorded inside TLS, and replay with no server and no password", async () => {
    const { login, env, stop, password } = await privateServer();
    const ca = privateAuthority.certificate;
    const { printed, stderr, replay, workspace } = await recordClients(
      runtime,
      [
        javascript(runtime, "pg", { ...login, ssl: { ca }, enableChannelBinding: true }),
        javascript(runtime, "pg", { ...login, ssl: { rejectUnauthorized: false } }),
        javascript(runtime, "pg", { ...login, host: "localhost", ssl: { ca, checkServerIdentity: true } }),
        javascript(runtime, "postgres", { ...login, ssl: "require" }),
        python("psycopg", `host=127.0.0.1 port=${login.port} user=agent dbname=postgres`),
      ],
      { env },
    );
    for (const block of printed) expect(block).toMatch(OVER_TLS);
    expect(stderr).not.toContain("not recorded");
    await stop();
    await replay();
    expect(await keptBytes(workspace)).not.toContain(password);
  });
});

describeGate(
  "PostgreSQL over TLS",
  (runtime) => {
    test("Python clients are recorded in each sslmode without the gate, and replay with it", async () => {
      const { url, env, roots, stop } = await privateServer();
      const { printed, stderr, replay } = await recordClients(
        runtime,
        [
          python("psycopg", url("sslmode=require&require_auth=scram-sha-256")),
          python("psycopg", url(`sslmode=verify-full&sslrootcert=${roots}`)),
          python("async_psycopg", url(`sslmode=verify-ca&sslrootcert=${roots}`, "localhost")),
          python("psycopg2", url(`sslmode=verify-full&sslrootcert=${roots}`)),
          python("asyncpg", url()),
          python("asyncpg@uvloop", url(`sslmode=verify-full&sslrootcert=${roots}`)),
        ],
        { env, flags: ["--no-gate"] },
      );
      for (const block of printed) expect(block).toMatch(OVER_TLS);
      expect(stderr).not.toContain("not recorded");
      await stop();
      await replay(["--gate"]);
    });

    test("psql is recorded in each sslmode, and with TLS from the first byte", async () => {
      const { url, env, roots, stop } = await privateServer();
      const { printed, stderr, replay } = await recordClients(
        runtime,
        [
          psql(url()),
          psql(url("sslmode=require&sslnegotiation=direct")),
          psql(url(`sslmode=verify-full&sslrootcert=${roots}`)),
          psql(url(`sslmode=verify-ca&sslrootcert=${roots}`, "localhost")),
          psql(url("sslmode=disable")),
        ],
        { env },
      );
      expect(printed.map((block) => OVER_TLS.test(block))).toEqual([true, true, true, true, false]);
      expect(stderr).not.toContain("not recorded");
      await stop();
      await replay();
    });

    test("a server without TLS says so again on replay", async () => {
      const { url, login, env, stop } = await privateServer({ tls: false });
      const commands = [psql(url()), psql(url("sslmode=require")), javascript(runtime, "pg", { ...login, ssl: true })];
      const { printed, replay } = await recordClients(runtime, commands, { env });
      expect(printed).toEqual([
        expect.stringMatching(/^ok \S+ f/),
        ...Array(2).fill(expect.stringContaining("not support SSL")),
      ]);
      await stop();
      await replay();
    });

    test("a server that the client would reject is rejected, even if the recorder trusts it", async () => {
      const { url, login, env, stop } = await privateServer({ tls: true, settings: { log_connections: "on" } });
      const roots = fileWith(otherAuthority.certificate);
      const { printed } = await recordClients(
        runtime,
        [
          psql(url(`sslmode=verify-ca&sslrootcert=${roots}`)),
          python("psycopg", url(`sslmode=require&sslrootcert=${roots}`)),
          python("asyncpg", url(`sslmode=verify-ca&sslrootcert=${roots}`)),
          javascript(runtime, "pg", { ...login, ssl: { ca: otherAuthority.certificate } }),
        ],
        { env },
      );
      for (const block of printed) expect(block).toMatch(/verify/);
      expect(await stop()).not.toContain("user=agent");
    });

    test("a certificate for another name is rejected by clients that check names", async () => {
      const { url, env, roots, stop } = await privateServer({ settings: { log_connections: "on" } });
      const address = url(`sslmode=verify-full&sslrootcert=${roots}`, "localhost");
      const { workspace, printed, home } = await recordClients(runtime, [python("psycopg", address)], { env });
      expect(printed[0]).toContain("does not match host name");
      const { stdout } = await workspace.record(psql(address), { env: { ...home, ...env } });
      expect(stdout).toContain("does not match host name");
      expect(await stop()).not.toContain("user=agent");
    });

    test("channel_binding=require works on the first connection, is named, and needs --allow", async () => {
      const { url, env, port } = await privateServer();
      for (const client of [psql, (address) => python("async_psycopg", address)]) {
        const command = client(url("channel_binding=require"));
        const { printed, stderr, workspace, home } = await recordClients(runtime, [command], { env });
        expect(printed[0]).toMatch(OVER_TLS);
        expect(stderr).toContain(`not recorded: 127.0.0.1:${port} (the client insists on channel binding`);
        const options = { env: { ...home, ...env } };
        expect((await workspace.report([], options)).kinds).toContain("refused-connection");
        expect((await workspace.replay([], { ...options, flags: ["--allow", "127.0.0.1"] })).stdout).toMatch(OVER_TLS);
      }
    });

    test("client certificates work on the first connection, and are named", async () => {
      const { url, login, env, port } = await privateServer({ tls: true, clientCertificates: true });
      const { cert, key } = testAuthority.identity;
      const files = `sslmode=require&sslcert=${fileWith(cert)}&sslkey=${fileWith(key)}`;
      // Only the gate can tell of a certificate that a service file names.
      const PGSERVICEFILE = fileWith(`[shop]\n${files.replaceAll("&", "\n")}\n`);
      for (const commands of [
        [python("psycopg", url(files)), python("asyncpg", url(files))],
        [javascript(runtime, "pg", { ...login, ssl: { cert, key, rejectUnauthorized: false } })],
        [psql(url("service=shop"))],
      ]) {
        const { printed, stderr } = await recordClients(runtime, commands, { env: { ...env, PGSERVICEFILE } });
        for (const block of printed) expect(block).toMatch(OVER_TLS);
        expect(stderr).toContain(`not recorded: 127.0.0.1:${port} (the client has a certificate of its own`);
      }
    });

    test("a fork goes live on a connection whose start was replayed", async () => {
      const { url, env, roots } = await privateServer();
      const commands = [python("psycopg", url(`sslmode=verify-full&sslrootcert=${roots}`), { autocommit: true })];
      for (const command of [...commands, psql(url())]) {
        const { workspace, home, printed } = await recordClients(runtime, [command], { env });
        const fork = (variables) => workspace.run(["fork", "run.instance", "--at", "divergence"], { env: variables });
        const { stdout } = succeeded(await fork({ ...home, ...env, QUERY_SUFFIX: " limit 1" }));
        expect(stdout).toMatch(OVER_TLS);
        expect(stdout).not.toBe(printed[0]);
        expect((await fork({ ...home, QUERY_SUFFIX: " limit 1" })).stdout).toContain("the password is a placeholder");
      }
    });
  },
  ONE_RUNTIME,
);
