import { expect } from "bun:test";
import { describeRuntimes, NODE } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, said, succeeded } from "../support/workspace.ts";
import { ONE_CLI } from "./javascript-servers.ts";
import { McpWorkspace } from "./mcp-servers.ts";

const test = testWith("unshare");
const OTHER_IDS = { env: { FIRST_ID: "70" } };

/** Only the text of `main` is copied. */
function program(space: McpWorkspace, main, ...args: string[]) {
  space.write(
    "main.mjs",
    `import * as tools from "./bare-client.mjs";\nawait (${main})(tools, ...process.argv.slice(2));`,
  );
  return [NODE, "main.mjs", ...args];
}

describeRuntimes(
  "JSON-RPC with a kept command",
  (runtime) => {
    test("batches, stray text, long lines and late progress replay with other ids", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }) {
        const { child, request, send, line, next, call, close } = connect();
        const batch = send([request("count"), { jsonrpc: "2.0", method: "hello" }, request("count")]);
        const answers = await next();
        say(batch.flatMap(({ id }) => answers.find((answer) => answer.id === id)?.result ?? []));
        send(request("noisy"));
        say([await line(), (await next()).result]);
        child.stdin.write("nonsense\n");
        say((await next()).error);
        const { text } = await call("large");
        say([text.length, text.slice(-36)]);
        const progressToken = `token ${process.env.FIRST_ID}`;
        await call("task", { _meta: { progressToken, traceparent: progressToken } });
        say((await next()).params.progressToken === progressToken);
        await close();
      }
      const recorded = await space.keep(program(space, main));
      expect(said(recorded)).toMatchObject([
        [{ count: 1 }, { count: 2 }],
        [expect.stringMatching(/INFO/), {}],
        { code: -32700 },
        [5_400_000, expect.any(String)],
        true,
      ]);
      expect(succeeded(await space.replay([], OTHER_IDS)).stdout).toBe(recorded.stdout);
    });

    test("a subscription gets today's id, and a fork takes it up with the real server", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }) {
        const { request, send, next, close } = connect();
        const { id } = send(request("subscriptions/listen"));
        const news = ({ method, params }) => [
          method,
          params._meta["io.modelcontextprotocol/subscriptionId"] === id,
          params.uri,
        ];
        say(news(await next()));
        for (const round of [1, 2]) {
          send(request("touch", { round }));
          say(news(await next()));
          await next();
        }
        await close();
      }
      const recorded = await space.keep(program(space, main));
      expect(succeeded(await space.replay([], OTHER_IDS)).stdout).toBe(recorded.stdout);
      space.install();
      const forked = said(succeeded(await space.run(["fork", FILE, "--at", "4", "-o", "fork.instance"], OTHER_IDS)));
      expect(forked.slice(0, 2)).toEqual(said(recorded).slice(0, 2));
      expect(forked[2].slice(0, 2)).toEqual(["notifications/resources/updated", true]);
      expect(forked[2]).not.toEqual(said(recorded)[2]);
    });

    test("each process keeps its own answers, also where two have one command line", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }, order) {
        const servers = { a: connect(), b: connect(), c: connect("other") };
        const answers = { a: [], b: [], c: [] };
        for (const name of order) answers[name].push(await servers[name].call("count"));
        say(answers);
        for (const server of Object.values(servers)) await server.close();
      }
      const recorded = await space.keep(program(space, main, "abcabc"));
      expect(succeeded(await space.replay(program(space, main, "ccaabb"))).stdout).toBe(recorded.stdout);
      expect((await space.report(program(space, main, "abcaac"))).kinds[0]).toBe("used-up");
    });

    test("a server that has to be killed replays", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }) {
        const { child, closed, call, request, send, next } = connect();
        await call("stubborn");
        send(request("never answered"));
        say(await call("count"));
        child.kill("SIGTERM");
        say(await next());
        child.kill("SIGKILL");
        say(await closed);
      }
      const recorded = await space.keep(program(space, main));
      expect(said(recorded).at(-1)).toEqual([null, "SIGKILL"]);
      expect(succeeded(await space.replay([], OTHER_IDS)).stdout).toBe(recorded.stdout);
    });

    test("a ping that failed isn't taken for a routine one", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }, pings) {
        const { call, close } = connect();
        await call("count");
        for (let left = Number(pings); left > 0; left--) say(await call("ping"));
        await close();
      }
      const recorded = await space.keep(program(space, main, "3"));
      expect(said(recorded)).toEqual([{}, {}, "too tired"]);
      expect(succeeded(await space.replay()).stdout).toBe(recorded.stdout);
      expect((await space.report(program(space, main, "2"), { flags: ["--ignore-stdout"] })).kinds).toEqual([
        "never-made",
      ]);
    });

    test("what --redact took out of a request still matches, and a fork can make up an answer", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect, say }) {
        const { call, close } = connect();
        say(await call("count", { patient: `ssn${123}` }));
        await close();
      }
      const recorded = await space.keep(program(space, main), { flags: ["--redact", "ssn\\d+"] });
      expect(JSON.stringify(await space.show())).not.toContain("ssn123");
      expect(succeeded(await space.replay([], OTHER_IDS)).stdout).toBe(recorded.stdout);
      space.write("answer.json", JSON.stringify({ body: { count: 9 } }));
      const forked = await space.run(["fork", FILE, "--at", "2", "--answer", "answer.json", "-o", "fork.instance"]);
      expect(said(succeeded(forked))).toEqual([{ count: 9 }]);
    });

    test("a tool call that only brings the input that was asked for isn't shown as a repeat", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect }) {
        const { call, close } = connect();
        for (const more of [{}, { inputResponses: {} }, {}]) await call("tools/call", { name: "ask", ...more });
        await close();
      }
      await space.keep(program(space, main));
      const { stdout } = succeeded(await space.run(["show", FILE]));
      expect(stdout).toContain("ask twice with the same arguments, in calls 2 and 4");
    });

    test("tool calls that change places get a note", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect }, ...items) {
        const { call, close } = connect();
        for (const item of items) await call("count", { item });
        await close();
      }
      await space.keep(program(space, main, "a", "b"));
      expect((await space.report()).notes).toEqual([]);
      expect((await space.report(program(space, main, "b", "a"))).notes).toContainEqual(
        expect.stringContaining("calls 2 and 3 came in the other order"),
      );
    });

    test("other JSON and a language server stay one call, and a filter that is fed a request keeps its id", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ say }) {
        const { execFileSync } = await import("node:child_process");
        const request = JSON.stringify({ jsonrpc: "2.0", id: process.env.FIRST_ID ?? 1, method: "initialize" });
        const fixed = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize" });
        for (const input of ['{"id":1}\n', `Content-Length: ${fixed.length}\r\n\r\n${fixed}\n`, `${request}\n`])
          say(execFileSync("cat", { input, encoding: "utf8" }));
      }
      const recorded = await space.keep(program(space, main), { flags: ["--tool", "cat"] });
      expect((await space.show()).calls.map(({ request }) => request.method)).toEqual([
        "RUN",
        "RUN",
        "RUN",
        "initialize",
        "initialize",
      ]);
      expect(succeeded(await space.replay()).stdout).toBe(recorded.stdout);
      expect((await space.report([], OTHER_IDS)).divergences[0]).toMatchObject({ changes: [{ path: "id" }] });
    });

    test("diff and shrink find the field of an answer, whatever the ids were", async () => {
      const space = new McpWorkspace(runtime);
      async function main({ connect }) {
        const { call, close } = connect();
        const [, { count }] = [await call("count"), await call("count")];
        await close();
        process.exit(count === 2 ? 0 : 1);
      }
      await space.keep(program(space, main), { file: "good.instance" });
      space.install();
      space.write(
        "bare-server.mjs",
        space.read("bare-server.mjs").toString().replace("let count = 0", "let count = 5"),
      );
      expect((await space.record([NODE, "main.mjs"], { flags: ["--tool", "*server.*"], ...OTHER_IDS })).code).toBe(1);
      space.write("bare-server.mjs", "");
      const { calls } = JSON.parse((await space.run(["diff", "--json", "good.instance", FILE])).stdout);
      expect(calls.flatMap(({ request }) => request)).toEqual([]);
      expect(calls[2].answer.map(({ path }) => path)).toEqual(["result.identity", "result.count"]);
      const { stdout, stderr } = succeeded(await space.run(["shrink", "--pass", "good.instance", FILE]));
      expect(stdout + stderr).toContain("result.count");
      expect(stdout + stderr).not.toContain("result.identity");
    });
  },
  ONE_CLI,
);
