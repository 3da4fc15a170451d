import { randomUUID } from "node:crypto";
import grpc from "@grpc/grpc-js";
import { service } from "./grpc-service.mjs";

const identity = JSON.parse(process.argv[2]);
const answer = (message) => `${message} ${randomUUID()}`;
const trailers = () => grpc.Metadata.fromHttp2Headers({ "x-note": answer("trailer") });

const server = new grpc.Server();
server.addService(service, {
  unary: (call, done) => done(null, answer(call.request), trailers()),
  fail: (_call, done) => done({ code: grpc.status.NOT_FOUND, details: answer("no such thing"), metadata: trailers() }),
  download(call) {
    for (const index of [1, 2, 3]) call.write(answer(index));
    call.emit("error", { code: grpc.status.DATA_LOSS, details: answer("ran dry"), metadata: trailers() });
  },
  upload(call, done) {
    const messages = [];
    call.on("data", (message) => messages.push(message));
    call.on("end", () => done(null, answer(messages.join("+")), trailers()));
  },
  chat(call) {
    call.on("data", (message) => (message === "bye" ? call.end(trailers()) : call.write(answer(message))));
    call.on("end", () => call.end(trailers()));
  },
});
const credentials = identity
  ? grpc.ServerCredentials.createSsl(null, [
      { private_key: Buffer.from(identity.key), cert_chain: Buffer.from(identity.cert) },
    ])
  : grpc.ServerCredentials.createInsecure();
server.bindAsync("127.0.0.1:0", credentials, (_error, port) => console.log(String(port)));
