// Times requests to a server that answers at once. With an argument, it is that server.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const CALLS = 4000;

if (process.argv[2]) {
  const result = { content: [{ type: "text", text: "word ".repeat(400) }] };
  for await (const line of createInterface({ input: process.stdin }))
    console.log(JSON.stringify({ jsonrpc: "2.0", id: JSON.parse(line).id, result }));
} else {
  const server = spawn(process.execPath, [process.argv[1], "serve"], { stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const times = [];
  for (let id = 0; id < CALLS; id++) {
    const started = performance.now();
    const params = { name: "search", arguments: { page: id } };
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    await answers.next();
    times.push(performance.now() - started);
  }
  server.stdin.end();
  console.error("figures", JSON.stringify({ each: times.sort((a, b) => a - b)[CALLS / 2] }));
}
