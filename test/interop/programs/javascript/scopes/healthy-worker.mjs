// A worker that also answers health checks.
import { once } from "node:events";
import { createServer } from "node:http";

const port = Number(process.env.PORT);
const healthy = () => new Response("ok");
if (globalThis.Bun) Bun.serve({ port, hostname: "127.0.0.1", fetch: healthy });
else if (globalThis.Deno) Deno.serve({ port, hostname: "127.0.0.1" }, healthy);
else await once(createServer().listen(port, "127.0.0.1"), "listening");
await globalThis[Symbol.for("codeinstances.job")]("job-1", () => console.log(Math.random()));
process.exit();
