import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { issued, random } from "../redact/made-up.ts";
import { TEST_HOST } from "../support/authority.ts";
import { startModel } from "../support/model-api.ts";
import { BUN, DENO, describeRuntimes, NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith, toolchain } from "../support/toolchains.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, succeeded, Workspace } from "../support/workspace.ts";

const PYTHON = `import os, subprocess
own, childs = open("keys").read().split()
os.environ["OWN_API_KEY"] = own
print(own, flush=True)
subprocess.run(["sh", "-c", "echo $CHILD_TOKEN"], env={"CHILD_TOKEN": childs})`;

const JAVASCRIPT = `import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
const [own, childs] = readFileSync("keys", "utf8").split(" ");
process.env.OWN_API_KEY = own;
console.log(own);
execFileSync("/bin/sh", ["-c", "echo $CHILD_TOKEN"], { env: { CHILD_TOKEN: childs }, stdio: "inherit" });`;

async function everythingShown(workspace) {
  const commands = [
    ["show", "--json", FILE],
    ["ls", FILE],
    ["report", FILE],
    ["view", FILE, "-o", "-"],
  ];
  const outputs = await Promise.all(commands.map((words) => workspace.run(words)));
  return outputs.map((output) => succeeded(output).stdout).join() + workspace.read().toString("latin1");
}

describeRuntimes(
  "a secret that the recorder wasn't started with",
  (runtime) => {
    for (const [name, needs, file, source, command] of [
      ["Python", ["python3"], "agent.py", PYTHON, () => [toolchain("python3")]],
      ["Node", [], "agent.mjs", JAVASCRIPT, () => [NODE]],
      ["Bun", [], "agent.mjs", JAVASCRIPT, () => [BUN]],
      ["Deno", [], "agent.mjs", JAVASCRIPT, () => [DENO, "run", "-A"]],
    ]) {
      testWith(...needs)(`is learned as ${name} sets it or hands it to a child`, async () => {
        const [workspace, keys] = [new Workspace(runtime), [random(20), random(20)]];
        workspace.write("keys", keys.join(" "));
        const { recorded } = await workspace.roundTrip([...command(), workspace.write(file, source)], []);
        expect(recorded.stdout).toBe(`${keys.join("\n")}\n`);
        expect((await workspace.show()).result.stdout).toMatch(/^REDACTEDOWN\w+\nREDACTEDCHILD\w+\n$/);
        workspace.write("keys", `${random(30)} ${random(30)}`);
        succeeded(await workspace.replay());
      });
    }

    testWith()("is learned from env and from a shell's script", async () => {
      const [workspace, keys] = [new Workspace(runtime), [issued.openai(), random(20), "tiger"]];
      const script = `OTHER_TOKEN='${keys[1]}' sh -c 'echo $OPENAI_API_KEY $OTHER_TOKEN'`;
      const command = ["env", `OPENAI_API_KEY=${keys[0]}`, `MYSQL_PWD=${keys[2]}`, "sh", "-c", script];
      expect(succeeded(await workspace.record(command)).stdout).toBe(`${keys[0]} ${keys[1]}\n`);
      const shown = await everythingShown(workspace);
      for (const key of keys) expect(shown).not.toContain(key.slice(-12));
      for (const again of [[], command]) succeeded(await workspace.replay(again));
    });

    testWith("python")("from a file stays out of httpx's traceback", async () => {
      const routes = { "*": (request) => request.send("HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n") };
      const [workspace, upstream, key] = [new Workspace(runtime), await startUpstream({ routes }), random(18)];
      workspace.write("key", key);
      const source = `import httpx; httpx.get("${upstream.origin}", params={"api_key": open("key").read()}).raise_for_status()`;
      expect((await workspace.record([toolchain("python"), "-c", source])).stderr).toContain(`?api_key=${key}`);
      await upstream.stop();
      expect(await everythingShown(workspace)).not.toContain(key);
      succeeded(await workspace.replay());
    });

    testWith("python")("from STS stays out, and boto3 signs with its placeholder", async () => {
      const [secret, token] = [random(40), random(300)];
      const credentials = `<AccessKeyId>ASIA1</AccessKeyId><SecretAccessKey>${secret}</SecretAccessKey><SessionToken>${token}</SessionToken>`;
      const xml = `<GetSessionTokenResponse><GetSessionTokenResult><Credentials>${credentials}</Credentials></GetSessionTokenResult></GetSessionTokenResponse>`;
      const routes = {
        "*": (request) => request.reply(xml, ["Content-Type: text/xml"]),
      };
      const [workspace, upstream] = [new Workspace(runtime), await startUpstream({ routes })];
      const source = `import boto3
def ask(*keys): return boto3.Session(*keys, region_name="eu-west-1").client("sts", endpoint_url="${upstream.origin}").get_session_token()["Credentials"]
print(ask(*ask("made", "up", None).values()))`;
      succeeded(await workspace.record([toolchain("python"), "-c", source], { env: { HOME: workspace.folder } }));
      await upstream.stop();
      const shown = await everythingShown(workspace);
      for (const value of [secret, token]) expect(shown).not.toContain(value);
      succeeded(await workspace.replay([], { env: { HOME: workspace.folder } }));
    });

    testWith("python")("from a .env file that is missing on replay still lets the SDK start", async () => {
      const [workspace, model] = [new Workspace(runtime), await startModel()];
      workspace.write(".env", `OPENAI_API_KEY=${issued.openai()}\n`);
      const flags = ["--resolve", `${TEST_HOST}=127.0.0.1:${model.port}`];
      const source = `import dotenv, openai
dotenv.load_dotenv(".env")
client = openai.OpenAI(base_url="https://${TEST_HOST}/v1")
print(client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hi"}]).id)`;
      const recorded = succeeded(await workspace.record([toolchain("python"), "-c", source], { flags }));
      await model.stop();
      rmSync(workspace.path(".env"));
      expect(succeeded(await workspace.replay()).stdout).toBe(recorded.stdout);
    });
  },
  RUNTIMES.slice(0, 1),
);
