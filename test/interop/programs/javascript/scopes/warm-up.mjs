// May serve a request of its own before it listens.
import { createServer } from "node:http";
import { Duplex } from "node:stream";

const server = createServer(({ url }, response) => {
  response.addTrailers({ "x-total": process.env.TOTAL ?? "1" });
  response.setHeader("x-id", url === "/ask" ? crypto.randomUUID() : "none");
  response.write("fine");
  response.end();
});
if (process.env.WARMS_UP) {
  const socket = new Duplex({ read() {}, write: (_bytes, _encoding, done) => done() });
  server.emit("connection", socket);
  socket.push("POST /warm-up HTTP/1.1\r\nHost: localhost\r\n\r\n");
  await new Promise((resolve) => server.once("request", resolve));
}
server.listen(Number(process.argv[2]), "127.0.0.1");
