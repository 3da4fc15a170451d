// Usage: isolated.mjs COMMAND…. Serves port 8001 while COMMAND runs, for tests in a network namespace of their own.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

await once(createServer((_request, response) => response.end(randomUUID())).listen(8001, "127.0.0.1"), "listening");
const [command, ...args] = process.argv.slice(2);
const [code] = await once(spawn(command, args, { stdio: "inherit" }), "exit");
process.exit(code ?? 1);
