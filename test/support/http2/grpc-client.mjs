// Makes a call of each kind and prints what it saw. The arguments after the origin change what it sends.
import grpc from "@grpc/grpc-js";
import { say } from "../client.mjs";
import { service } from "./grpc-service.mjs";

const [origin, greeting = "hello", second = "two"] = process.argv.slice(2);
const { protocol, host } = new URL(origin);
const credentials = protocol === "https:" ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
const Client = grpc.makeGenericClientConstructor(service, "Echo");
const client = new Client(host, credentials, { "grpc.service_config_disable_resolution": 1 });

async function observe(start) {
  const messages = [];
  const call = start((_error, message) => message && messages.push(message));
  call.on("data", (message) => messages.push(message)).on("error", () => {});
  const { code, details, metadata } = await new Promise((resolve) => call.on("status", resolve));
  await new Promise(setImmediate);
  return { messages, code, details, trailer: metadata.get("x-note")[0] };
}

/** Sends each message only when the one before has been answered. */
function chat(...messages) {
  const call = client.chat();
  const next = () => (messages.length > 0 ? call.write(messages.shift()) : call.end());
  next();
  return call.on("data", next);
}

function cancel() {
  const call = client.chat();
  call.write("wait");
  return call.on("data", () => call.cancel());
}

function upload(done) {
  const call = client.upload(done);
  for (const message of ["a", "b", "c"]) call.write(message);
  return call.end();
}

say({
  unary: await observe((done) => client.unary(greeting, done)),
  fail: await observe((done) => client.fail("thing", done)),
  download: await observe(() => client.download("all")),
  upload: await observe(upload),
  chat: await observe(() => chat("one", second, "three")),
  cancelled: await observe(cancel),
  dismissed: await observe(() => chat("hi", "bye")),
});
client.close();
