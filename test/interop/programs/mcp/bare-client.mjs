// Helps a test's program to talk to bare-server.mjs. Ids count up from FIRST_ID.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export const say = (value) => console.log(JSON.stringify(value));

export function connect(...args) {
  const child = spawn(process.execPath, ["bare-server.mjs", ...args], { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const closed = once(child, "close");
  let id = Number(process.env.FIRST_ID ?? 1);
  const request = (method, params) => ({ jsonrpc: "2.0", id: id++, method, params });
  function send(value) {
    child.stdin.write(`${JSON.stringify(value)}\n`);
    return value;
  }
  const line = async () => (await lines.next()).value;
  const next = async () => JSON.parse(await line());
  async function call(method, params) {
    const [asked, answer] = [send(request(method, params)), await next()];
    if (answer.id !== asked.id) throw new Error(`${asked.id} was answered as ${answer.id}`);
    return answer.result ?? answer.error.message;
  }
  return { child, closed, request, send, line, next, call, close: () => child.stdin.end() && closed };
}
