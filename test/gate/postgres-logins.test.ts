import { expect } from "bun:test";
import { startPostgres } from "../support/postgres.ts";
import { testWith } from "../support/toolchains.ts";
import { closedPort } from "../support/upstream.ts";
import { fileWith, javascript, keptBytes, psql, python, recordClients } from "./databases.ts";
import { describeGate, ONE_RUNTIME } from "./support.ts";

const test = testWith("postgres", "psql", "python", "unshare");

describeGate("PostgreSQL on a Unix socket", (runtime) => {
  test("clients are caught without the gate, and replay with or without it", async () => {
    const { socketFolder: host, port, password, stop } = await startPostgres();
    const address = `postgresql://agent@/postgres?host=${host}&port=${port}`;
    const login = { host, port, user: "agent", database: "postgres" };
    const commands = [
      ...["psycopg", "psycopg2", "asyncpg", "asyncpg@uvloop"].map((client) => python(client, address)),
      javascript(runtime, "pg", login),
      javascript(runtime, "postgres", login),
    ];
    const trial = { env: { PGPASSWORD: password }, flags: ["--no-gate"] };
    const { printed, replay } = await recordClients(runtime, commands, trial);
    for (const block of printed) expect(block).toStartWith("ok");
    await stop();
    await Promise.all([replay(["--no-gate"]), replay(["--gate"])]);
  });
});

describeGate(
  "logging in to PostgreSQL",
  (runtime) => {
    for (const auth of ["scram-sha-256", "md5", "password"] as const) {
      test(`${auth} leaves nothing in the file, and a wrong or missing password replays as that failure`, async () => {
        const { port, password, stop } = await startPostgres({ auth });
        const address = `host=127.0.0.1 port=${port} user=agent dbname=postgres`;
        const passfile = fileWith(`127.0.0.1:${port}:*:agent:${password}\n`);
        const { printed, replay, workspace } = await recordClients(runtime, [
          psql(`${address} passfile=${passfile}`),
          psql(`${address} password=wrong`),
          psql(address),
          python("async_psycopg", address, { passfile, require_auth: auth }),
        ]);
        const outcomes = [/^ok/, /password authentication failed/, /no password supplied/, /^ok/];
        expect(printed).toEqual(outcomes.map((outcome) => expect.stringMatching(outcome)));
        await stop();
        await Bun.write(passfile, "");
        await replay();
        const kept = await keptBytes(workspace);
        expect(kept).toContain("password authentication failed");
        expect(kept).not.toMatch(new RegExp(`${password}|SCRAM|md5[0-9a-f]{32}|[,\0][prv]=`));
      });
    }

    test("require_auth keeps the password from a server that asks for it in the clear", async () => {
      const { env, stop } = await startPostgres({ auth: "password", settings: { log_connections: "on" } });
      const { workspace, home } = await recordClients(runtime, [["true"]]);
      const command = python("psycopg", "require_auth=scram-sha-256");
      const { stdout } = await workspace.record(command, { env: { ...home, ...env } });
      expect(stdout).toContain('authentication method requirement "scram-sha-256" failed');
      expect(await stop()).not.toContain('identity="agent"');
    });

    test("psycopg fails to connect in libpq's own words, and goes on to the next host", async () => {
      const [{ port, password, socketFolder, stop }, closed] = [await startPostgres(), await closedPort()];
      const addresses = [
        `host=127.0.0.1 port=${closed}`,
        `host=${socketFolder} port=${closed}`,
        `host=127.0.0.1 port=${port} dbname=missing`,
        `host=127.0.0.1,127.0.0.1 port=${closed},${port} dbname=postgres`,
      ];
      const commands = ["psycopg", "psycopg2"].flatMap((client) => addresses.map((address) => python(client, address)));
      const trial = { env: { PGUSER: "agent", PGPASSWORD: password }, flags: ["--no-gate"] };
      const { printed, replay } = await recordClients(runtime, commands, trial);
      expect(printed.map((block) => block.split(" ")[0]).join()).toBe(
        "failed,failed,failed,ok,failed,failed,failed,ok",
      );
      await stop();
      await replay(["--no-gate"]);
    });

    test("a file from under the gate replays without it, and nothing new goes live", async () => {
      const { env, socketFolder, sql } = await startPostgres();
      const commands = [python("psycopg", ""), python("psycopg", `host=${socketFolder}`)];
      const { replay, workspace, home } = await recordClients(runtime, commands, { env, flags: ["--gate"] });
      const sessions = () => Number(sql("select sum(sessions) from pg_stat_database where datname = 'template1'"));
      const before = sessions();
      await replay(["--no-gate"]);
      for (const address of ["dbname=template1", `dbname=template1 host=${socketFolder}`]) {
        const report = await workspace.report(python("psycopg", address), {
          env: { ...home, ...env },
          flags: ["--no-gate"],
        });
        expect(report.divergences[0].message).toMatch(/CONNECT postgres.*template1/);
      }
      expect(sessions()).toBe(before);
    });
  },
  ONE_RUNTIME,
);
