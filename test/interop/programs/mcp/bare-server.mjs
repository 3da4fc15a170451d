// A server with no SDK, for what the SDKs here don't do: batches, stray text, and the revision 2026-07-28.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";
const send = (value) => console.log(JSON.stringify(value));
const notify = (method, params) => send({ jsonrpc: "2.0", method, params });
const identity = randomUUID();
const subscriptions = [];
let count = 0;
let pings = 0;

const METHODS = {
  count: () => ({ identity, count: ++count }),
  ping: () => ({}),
  "tools/call": () => ({ content: [{ type: "text", text: randomUUID() }] }),
  noisy: () => console.log(`[INFO] ${randomUUID()}`) ?? {},
  large: () => ({ text: randomUUID().repeat(150_000) }),
  "subscriptions/listen"({ id }) {
    subscriptions.push(id);
    notify("notifications/subscriptions/acknowledged", { _meta: { [SUBSCRIPTION]: id } });
  },
  touch() {
    for (const id of subscriptions)
      notify("notifications/resources/updated", { _meta: { [SUBSCRIPTION]: id }, uri: `notes://${randomUUID()}` });
    return {};
  },
  /** Reports progress after its answer, as a task does. */
  task({ params }) {
    setImmediate(() => notify("notifications/progress", { progressToken: params._meta.progressToken, progress: 1 }));
    return {};
  },
  stubborn() {
    process.on("SIGTERM", () => console.error(`not leaving ${randomUUID()}`) ?? notify("notifications/staying"));
    setInterval(() => {}, 1000);
    return {};
  },
};

function answer(message) {
  if (message.method === "ping" && ++pings > 2)
    return [{ jsonrpc: "2.0", id: message.id, error: { code: 1, message: "too tired" } }];
  const result = METHODS[message.method]?.(message);
  return result && "id" in message ? [{ jsonrpc: "2.0", id: message.id, result }] : [];
}

for await (const line of createInterface({ input: process.stdin })) {
  if (!/^[[{]/.test(line)) send({ jsonrpc: "2.0", id: null, error: { code: -32700, message: randomUUID() } });
  else if (line.startsWith("[")) send(JSON.parse(line).flatMap(answer).reverse());
  else answer(JSON.parse(line)).forEach(send);
}
