import { Hono } from "hono";
import { work } from "./clients.mjs";
import { AFTERWARDS, fail } from "./routes.mjs";

const app = new Hono()
  .post("/work", async (context) => context.json(await work((await context.req.json()).tag)))
  .get("/fail/:tag", (context) => fail(context.req.param("tag")))
  .get("/missing", (context) => context.notFound())
  .get("/afterwards/:kind/:tag", (context) => {
    AFTERWARDS[context.req.param("kind")](context.req.param("tag"));
    return context.body(null, 202);
  });

const [port, hostname] = [Number(process.env.PORT), "127.0.0.1"];
const announce = () => console.log(`listening on ${port}`);
if (globalThis.Deno) Deno.serve({ port, hostname, onListen: announce }, app.fetch);
else if (globalThis.Bun) setTimeout(announce, 50);
else (await import("@hono/node-server")).serve({ fetch: app.fetch, port, hostname }, announce);

export default globalThis.Bun && Object.assign(app, { hostname });
