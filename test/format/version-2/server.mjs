// The program of request.instance. Its source lines key the recorded values, so it is as frozen as they are.
import { createServer } from "node:http";

const ask = async (path) => (await fetch(`http://127.0.0.1:18080/${path}`)).text();
const settings = await ask("settings");
createServer(async (request, response) => {
  const stock = await ask(`stock${request.url}`);
  console.log("asked", request.url);
  response.writeHead(500).end(`${settings} ${stock} ${crypto.randomUUID()}`);
}).listen(18000, "127.0.0.1");
