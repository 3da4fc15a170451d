import { expect, test } from "bun:test";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

const KEY = "sk-hush-0123456789abcdefghij";

describeRuntimes("where secrets come from", (runtime) => {
  async function prepare(main) {
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream({ routes: { "*": (request) => request.reply(`${request.token} ${KEY}`) } });
    return { workspace, upstream, program: workspace.program(main, upstream.origin) };
  }
  const sendsArgument = async ({ call, say }, url) => {
    await call(url, { headers: [`X-Api-Key: ${process.argv.at(-1)}`] });
    say(process.argv.at(-1));
  };

  test("settings with secret-looking names keep their values on replay", async () => {
    const env = {
      JIRA_PROJECT_KEY: "ENG",
      DATABASE_URL: "postgres://app:postgres@db/app",
      TOKEN_ENCODING: "cl100k_base",
      SORT_KEY: "created_at",
      OPENAI_API_KEY: "ollama",
    };
    const { workspace, upstream, program } = await prepare(async ({ call, say }, url) => {
      const { JIRA_PROJECT_KEY, DATABASE_URL, TOKEN_ENCODING, SORT_KEY, OPENAI_API_KEY } = process.env;
      await call(`${url}/${JIRA_PROJECT_KEY}`);
      say([DATABASE_URL, TOKEN_ENCODING.length, SORT_KEY.length, Boolean(OPENAI_API_KEY)]);
    });
    succeeded(await workspace.record(program, { env }));
    await upstream.stop();
    const replayed = succeeded(await workspace.replay([], { env: { ...env, OPENAI_API_KEY: "" } }));
    expect(said(replayed)).toEqual([[env.DATABASE_URL, 11, 10, true]]);
  });

  test("a key that is only on the command line stays out, and the run replays with it or without", async () => {
    const { workspace, upstream, program } = await prepare(sendsArgument);
    const others = [
      "-H",
      "Authorization: Bearer hush-in-a-header",
      "-u",
      "me:hush-for-a-user",
      "--token=hush-in-an-option",
    ];
    const harmless = ["--private-key", "keys/deploy-key.pem", "Password: how-do-I-reset-it"];
    const command = [...program, ...others, "http://h/?key=hush-in-a-query", ...harmless, "--api-key", KEY];
    succeeded(await workspace.record(command));
    await upstream.stop();
    const shown = await workspace.show();
    expect(JSON.stringify(shown)).not.toContain("hush");
    expect(shown.command).toEqual(expect.arrayContaining(harmless));
    succeeded(await workspace.replay());
    succeeded(await workspace.replay(command));
  });

  test("a key from a file stays out where the server and the program repeat it", async () => {
    const { workspace, upstream, program } = await prepare(async ({ fs, call, say }, url) => {
      const key = fs.readFileSync("key", "utf8");
      await call(`${url}/${key}`, { headers: [`Authorization: Bearer ${key}`] });
      say(key);
    });
    workspace.write("key", KEY);
    await workspace.roundTrip(program, [upstream]);
    expect(JSON.stringify(await workspace.show())).not.toContain("hush");
  });

  test("a key that is in a URL before it is in a header replays, kept or not", async () => {
    for (const flags of [[], ["--keep-secrets"]]) {
      const { workspace, upstream, program } = await prepare(async ({ fs, call }, url) => {
        const key = fs.readFileSync("key", "utf8");
        await call(`${url}/first/${key}`);
        await call(`${url}/second/${key}`, { headers: [`Authorization: Bearer ${key}`] });
        await call(`${url}/third/${key}`);
      });
      workspace.write("key", KEY);
      await workspace.roundTrip(program, [upstream], { flags });
    }
  });

  test("an allowed host gets the real key from the command line, and a missing one is a warning", async () => {
    const { workspace, upstream, program } = await prepare(sendsArgument);
    const [host, env] = [`127.0.0.1:${upstream.port}`, { MY_KEY: KEY }];
    succeeded(await workspace.record([...program, KEY], { env, flags: ["--passthrough", host] }));
    succeeded(await workspace.replay([], { env, flags: ["--allow", host] }));
    expect(upstream.requests[1].head).toContain(KEY);
    expect((await workspace.replay([], { flags: ["--allow", host] })).stderr).toContain("a placeholder: MY_KEY");
  });

  test("a suggested command holds a key's placeholder, which a fork turns back into the key", async () => {
    const { workspace, upstream, program } = await prepare(sendsArgument);
    const env = { MY_KEY: KEY };
    succeeded(await workspace.record([...program, KEY], { env }));
    const changed = workspace.program(sendsArgument, `${upstream.origin}/changed`);
    const { next } = await workspace.report([...changed, KEY], { env });
    expect(JSON.stringify(next)).not.toContain(KEY);
    succeeded(await workspace.run(next.at(-1).command.split(" ").slice(1), { env }));
    expect(upstream.requests[1].head).toContain(KEY);
  });

  test("a fork made without the key that two variables share replays", async () => {
    const { workspace, upstream, program } = await prepare(async ({ call }, url) => {
      await call(`${url}/${process.env.GITHUB_TOKEN}`);
    });
    succeeded(await workspace.record(program, { env: { GH_TOKEN: KEY, GITHUB_TOKEN: KEY } }));
    await upstream.stop();
    succeeded(await workspace.run(["fork", FILE, "--at", "2", "-o", "fork.instance"]));
    succeeded(await workspace.replay([], { file: "fork.instance" }));
  });
});
