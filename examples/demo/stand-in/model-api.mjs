import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { chatCompletions } from "./chat-completions.mjs";
import { messages } from "./messages.mjs";

const endpoints = { "/v1/chat/completions": chatCompletions, "/v1/messages": messages };

/** A loopback HTTPS server that speaks OpenAI's and Anthropic's APIs. `requests` lists what it was asked. */
export async function startModelApi({ identity, host = "127.0.0.1" }) {
  const requests = [];
  const server = createServer(identity, async (request, response) => {
    try {
      const endpoint = endpoints[request.url.split("?")[0]];
      if (!endpoint) throw new Error(`there is no ${request.url}`);
      const body = await json(request);
      requests.push({ url: request.url, headers: request.headers, body });
      await answer(response, endpoint(body));
    } catch (error) {
      await answer(response, { whole: { error: { type: "invalid_request_error", message: error.message } } }, 400);
    }
  });
  await once(server.listen(0, host), "listening");
  const { port } = server.address();
  return {
    port,
    origin: `https://${host.includes(":") ? `[${host}]` : host}:${port}`,
    requests,
    async stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}

async function answer(response, { whole, events }, status = 200) {
  response.writeHead(status, { "Content-Type": events ? "text/event-stream" : "application/json" });
  for (const event of events ?? []) {
    response.write(event);
    await sleep(1);
  }
  response.end(whole && JSON.stringify(whole));
}
