// Starts `tool` in every way that this runtime has, and prints all that the caller can see. See spawning.test.ts.
import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";

const TOOL = resolve("bin/tool");
const { PATH } = process.env;
const OWN_PROXY = { https_proxy: "http://127.0.0.1:1", SSL_CERT_FILE: "mine" };
const encoding = "utf8";

function described(error) {
  // Which event of the runtime's comes last is a matter of timing, and shows in the stacks of other errors too.
  const stack = error.stack.replace(/\n.*(?:processTicksAndRejections|at async ).*/g, "");
  if (/^E[A-Z]+$/.test(error.code)) appendFileSync("tracebacks", `${stack}\n`);
  const { name, message, code, errno, syscall, path, spawnargs, cmd, status, signal, exitCode } = error;
  return { name, message, code, errno, syscall, path, spawnargs, cmd, status, signal, exitCode };
}

async function show(name, action) {
  const result = await (async () => action())().catch(described);
  const plain = (key, value) => (key === "pid" ? undefined : value instanceof Error ? described(value) : value);
  console.log(name, JSON.stringify(result, plain));
}

async function followed(child, input) {
  if (input) child.stdin.end(input);
  const [output, ending] = await Promise.all([child.stdout && text(child.stdout), once(child, "close")]);
  return { output, ending, file: child.spawnfile, args: child.spawnargs };
}

await show("spawn", () => followed(spawn("tool", ["read", "a b", "", "é"], { cwd: "sub" }), "piped"));
await show("spawn in a shell", () => followed(spawn("cd sub && COLOUR=blue tool env | cat", { shell: true })));
await show("argv0", () => followed(spawn(TOOL, ["env"], { argv0: "another name", env: OWN_PROXY })));
await show("signal", () => followed(spawn("tool", ["die"])));
await show("exec", () => promisify(exec)("tool fail"));
await show("execFile", () => promisify(execFile)("env", ["COLOUR=grey", "tool", "env"]));
await show("execFile failure", () => promisify(execFile)("tool", ["fail"]));
await show("cross-spawn", () => followed(createRequire(import.meta.url)("cross-spawn")("tool", ["crossed"])));
await show("spawnSync", () => spawnSync("tool", ["read"], { input: "sync input", encoding }));
await show("execSync", () =>
  execSync("tool env", { shell: "bash", env: { PATH, COLOUR: "red", ...OWN_PROXY }, encoding }),
);
await show("execSync failure", () => execSync("tool fail", { stdio: "pipe" }));
await show("execFileSync failure", () => execFileSync("tool", ["fail"], { stdio: "pipe" }));
await show("not kept", () => execSync("echo 'a; tool'", { encoding }));
for (const [name, file, options] of [
  ["missing", "late"],
  ["forbidden", "./bin/locked"],
  ["no folder", globalThis.Deno ? TOOL : "tool", { cwd: "later" }],
]) {
  await show(name, () => once(spawn(file, ["x"], options), "error"));
  await show(`${name}, sync`, () => spawnSync(file, ["x"], { ...options, encoding }));
  if (globalThis.Bun) await show(`${name}, in Bun`, () => Bun.spawn([file], options));
  if (globalThis.Deno) await show(`${name}, in Deno`, () => new Deno.Command(file, options).output());
}

if (globalThis.Bun) {
  const { $ } = Bun;
  await show("which", () => [Bun.which("tool"), Bun.which("late")]);
  await show("Bun.spawn", () => Bun.spawn(["tool", "read"], { stdin: new Blob(["blob"]), cwd: "sub" }).stdout.text());
  await show("Bun.spawnSync", () => String(Bun.spawnSync({ cmd: [TOOL, "env"], env: { COLOUR: "pink" } }).stdout));
  await show("$", () => $`cd sub && echo ${"it's"} | ${"tool"} read ${["a b", "c"]} | tr a-z A-Z`.text());
  await show("$ variables", () => $`COLOUR=tan $NAME env; echo $(tool inner)`.env({ PATH, NAME: "tool" }).text());
  await show("$ buffer", () => new $.Shell()`${{ raw: "tool read" }} < ${Buffer.from("buffer")}`.text());
  await show("$ settings", async () => {
    $.cwd("sub").env({ PATH, COLOUR: "teal" });
    return [await $`tool env`.text(), $.escape("a b"), new $.Shell() instanceof $.Shell];
  });
  await show("$ failure", () => $`tool fail`.quiet());
  await show("$ missing", async () => String((await $`late`.quiet().nothrow()).stderr));
}

if (globalThis.Deno) {
  const decoded = ({ code, stdout }) => [code, new TextDecoder().decode(stdout)];
  const command = new Deno.Command("tool", { args: ["env"], env: OWN_PROXY, cwd: "sub" });
  await show("output", async () => decoded(await command.output()));
  await show("outputSync", () => decoded(command.outputSync()));
  await show("URL", () => decoded(new Deno.Command(new URL(`file://${TOOL}`), { clearEnv: true }).outputSync()));
  await show("Command.spawn", async () => {
    const child = new Deno.Command("tool", { args: ["read"], stdin: "piped", stdout: "piped" }).spawn();
    await new Blob(["streamed"]).stream().pipeTo(child.stdin);
    return decoded(await child.output());
  });
  await show("spawnAndWait", async () => decoded(await Deno.spawnAndWait("sh", ["-c", "tool fail"])));
}
