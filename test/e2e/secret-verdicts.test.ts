import { expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import { rmSync } from "node:fs";
import { base64, issued, jwt, random } from "../redact/made-up.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

describeRuntimes("redaction and the verdict", (runtime) => {
  async function recorded(main, options = {}, routes = {}) {
    const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes })];
    const program = workspace.program(main, upstream.origin);
    options.prepare?.(workspace);
    const result = succeeded(await workspace.record([...program, ...(options.words ?? [])], options));
    await upstream.stop();
    return { workspace, program, result, kept: JSON.stringify(await workspace.show()) };
  }

  const deletes = ({ call }, origin) => call(`${origin}/kv?${process.argv[2]}`);

  for (const flags of [[], ["--keep-secrets"]]) {
    test(`a changed parameter with a doubtful name diverges ${flags}`, async () => {
      const { workspace, program } = await recorded(deletes, { words: ["key=tmp-17&token=ETH"], flags });
      succeeded(await workspace.replay());
      expect((await workspace.replay([...program, "key=customers&token=ETH"])).stderr).toContain(
        "[-tmp-17-]{+customers+}",
      );
      const report = await workspace.report([...program, "key=tmp-17&token=BTC"]);
      expect(report.kinds[0]).toBe("unknown-request");
      expect(report.notes[0]).toStartWith("the value that changed is hidden");
    });
  }

  test("a password that an answer had as a word is named, and so is one that `redact` can't know", async () => {
    const main = async ({ say }, origin) => say((await (await fetch(`${origin}/shop`)).text()).endsWith("shop"));
    const routes = { "/shop": (request) => request.reply("a bookshop") };
    const env = { DB_PASSWORD: "bookshop" };
    const { workspace } = await recorded(main, { env }, routes);
    expect((await workspace.report()).notes[0]).toStartWith("redaction may be the cause: DB_PASSWORD is a word");
    const kept = await recorded(main, { env, flags: ["--keep-secrets"] }, routes);
    const { stderr } = succeeded(await kept.workspace.run(["redact", FILE, "-o", "copy"]));
    expect(stderr).toMatch(/the copy may still hold their values: .*DB_PASSWORD/);
  });

  test("a changed variable with a doubtful name diverges, and an unset one doesn't", async () => {
    const env = {
      S3_OBJECT_KEY: "reports/2026-01.csv",
      CACHE_KEY: random(20),
      DB_URL: `postgres://a:${random(9)}@db/shop`,
    };
    const { workspace, kept } = await recorded(
      ({ call }, origin) =>
        call(`${origin}/${process.env.S3_OBJECT_KEY}/${process.env.CACHE_KEY}${new URL(process.env.DB_URL).pathname}`),
      { env },
    );
    expect(kept).not.toContain(env.CACHE_KEY);
    succeeded(await workspace.replay([], { env: { ...env, DB_URL: "postgres://a:another-password@db/shop" } }));
    succeeded(await workspace.replay([], { env: { S3_OBJECT_KEY: env.S3_OBJECT_KEY } }));
    const changes = {
      S3_OBJECT_KEY: "reports/2026-02.csv",
      CACHE_KEY: random(20),
      DB_URL: env.DB_URL.replace("shop", "hr"),
    };
    for (const [name, value] of Object.entries(changes)) {
      const { kinds, notes } = await workspace.report([], { env: { ...env, [name]: value } });
      expect(kinds[0]).toBe("unknown-request");
      if (name !== "S3_OBJECT_KEY") expect(notes).toContainEqual(expect.stringContaining(`${name} has changed`));
    }
  });

  test("a program can take its credentials apart on replay too", async () => {
    const keyOf = (type, options, encoding) =>
      generateKeyPairSync(type, options).privateKey.export({ type: encoding, format: "pem" });
    const rsa = keyOf("rsa", { modulusLength: 1024 }, "pkcs1");
    const env = {
      OPENAI_API_KEY: issued.openai(),
      STORAGE_ACCOUNT_KEY: base64(64),
      APP_PRIVATE_KEY: btoa(rsa),
      GOOGLE_CREDENTIALS: JSON.stringify({
        project_id: "shop",
        private_key: keyOf("ec", { namedCurve: "P-256" }, "pkcs8"),
      }),
    };
    const token = jwt({ exp: 1900000000 });
    const routes = {
      "/login": (request) => request.reply(JSON.stringify({ access_token: token }), [`X-Auth-Token: ${token}`]),
    };
    const { workspace, result, kept } = await recorded(
      async ({ say }, origin) => {
        const { createPrivateKey, sign } = await import("node:crypto");
        const { OPENAI_API_KEY, STORAGE_ACCOUNT_KEY, APP_PRIVATE_KEY, GOOGLE_CREDENTIALS } = process.env;
        const { project_id, private_key } = JSON.parse(GOOGLE_CREDENTIALS);
        const keys = [private_key, atob(APP_PRIVATE_KEY)].map((pem) => createPrivateKey(pem));
        const assertion = `eyJhbGciOiJFUzI1NiJ9.eyJpc3MiOiJzaG9wIn0.${sign("sha256", "", keys[0]).toString("base64url")}`;
        const answer = await fetch(`${origin}/login`, { method: "POST", body: new URLSearchParams({ assertion }) });
        const tokens = [(await answer.json()).access_token, answer.headers.get("x-auth-token")];
        await fetch(`${origin}/${project_id}?token=${tokens[0]}`, { method: "POST", body: tokens[0] + private_key });
        say([
          ...tokens.map((one) => JSON.parse(Buffer.from(one.split(".")[1], "base64url")).exp),
          [OPENAI_API_KEY.startsWith("sk-proj-"), OPENAI_API_KEY.length, atob(STORAGE_ACCOUNT_KEY).length],
          ...keys.map((key) => key.asymmetricKeyDetails.namedCurve ?? key.asymmetricKeyDetails.modulusLength),
        ]);
      },
      { env },
      routes,
    );
    expect(said(result)).toEqual([[1900000000, 1900000000, [true, 164, 64], "prime256v1", 1024]]);
    expect(kept).not.toContain(token.split(".")[2]);
    expect(succeeded(await workspace.replay()).stdout).toBe(result.stdout);
    succeeded(await workspace.run(["fork", FILE, "--at", "3", "-o", "fork.instance"]));
    succeeded(await workspace.replay([], { file: "fork.instance" }));
  });

  test("a password that is also a word of the prompt replays, set or not, and another word doesn't", async () => {
    const asks = async ({ say }, origin) => {
      const prompt = `You work for a ${process.env.TRADE ?? "bookshop"}. Log in with ${process.env.DB_PASSWORD}.`;
      await fetch(origin, { method: "POST", body: JSON.stringify({ prompt }) });
      say(prompt);
    };
    const { workspace, kept } = await recorded(asks, { env: { DB_PASSWORD: "bookshop" } });
    expect(kept).not.toContain("bookshop");
    for (const env of [{ DB_PASSWORD: "bookshop" }, {}, { DB_PASSWORD: "something-else" }])
      succeeded(await workspace.replay([], { env }));
    const { kinds, notes } = await workspace.report([], { env: { TRADE: "florists" } });
    expect(kinds[0]).toBe("unknown-request");
    expect(notes[0]).toContain("the placeholder of DB_PASSWORD");
  });

  test("a key from a .env file stays out, and is made up for where the file is missing", async () => {
    const key = random(30);
    const { workspace, kept } = await recorded(
      async ({ call, fs, say }, origin) => {
        // As pydantic-settings does, it leaves the environment alone.
        const fromFile = fs.existsSync(".env") && /SERVICE_API_KEY="(.+)"/.exec(fs.readFileSync(".env", "utf8"))?.[1];
        const found = process.env.SERVICE_API_KEY ?? fromFile;
        if (!found || process.env.UNUSED_API_KEY) throw new Error("the wrong variables are set");
        say(found);
        await call(`${origin}/${found}`);
      },
      {
        prepare: (workspace) =>
          workspace.write(".env", `\ufeff# keys\r\n  \r\nSERVICE_API_KEY="${key}"\r\nUNUSED_API_KEY=${random(30)}\r\n`),
      },
    );
    expect(kept).not.toContain(key);
    succeeded(await workspace.replay());
    workspace.write(".env", `SERVICE_API_KEY="${random(40)}"`);
    succeeded(await workspace.replay());
    rmSync(workspace.path(".env"));
    succeeded(await workspace.replay());
    const { stderr } = await workspace.run(["fork", FILE, "--at", "1"]);
    expect(stderr).toContain("it needs SERVICE_API_KEY, which isn't set");
  });

  test("the report says when a program failed on a placeholder, or computed something from one", async () => {
    const env = { SIGNING_SECRET: random(30) };
    const signs = ({ call, createHash }, origin) =>
      call(`${origin}/${createHash("sha256").update(process.env.SIGNING_SECRET).digest("hex")}`);
    const signing = await recorded(signs, { env });
    expect((await signing.workspace.report()).notes[0]).toMatch(/^redaction is the likely cause if .* SIGNING_SECRET/);

    const showing = await recorded(({ say }) => say(`ends in ${process.env.SIGNING_SECRET.slice(-4)}`), { env });
    expect((await showing.workspace.report()).notes[0]).toMatch(/^redaction is the likely cause if /);

    const checks = ({ createHash }) => {
      const digest = createHash("sha256").update(process.env.SIGNING_SECRET).digest("hex");
      if (digest !== process.argv[2]) throw new Error("bad signature");
    };
    const words = [new Bun.CryptoHasher("sha256").update(env.SIGNING_SECRET).digest("hex")];
    const checking = await recorded(checks, { env, words });
    expect((await checking.workspace.report()).notes[0]).toMatch(/^redaction is the likely cause: .* SIGNING_SECRET/);
  });
});
