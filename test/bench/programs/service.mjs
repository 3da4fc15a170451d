// A server that makes two calls for each request, as lightly as Node can.
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

const [port, upstream] = process.argv.slice(2);
const agent = new https.Agent({ keepAlive: true });

const call = (body) =>
  new Promise((resolve, reject) => {
    const request = https.request(`https://localhost:${upstream}/text/2000`, { method: "POST", agent });
    request.on("response", (response) => resolve(text(response))).on("error", reject);
    request.end(body);
  });

http
  .createServer(async (request, response) => {
    const body = await text(request);
    await call(JSON.stringify({ id: crypto.randomUUID(), body }));
    response.end(await call(JSON.stringify({ at: Date.now(), body })));
  })
  .listen(port, "127.0.0.1");
