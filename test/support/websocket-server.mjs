// A realtime API on the real `ws` package. Usage: websocket-server.mjs PORT [IDENTITY_JSON]
import { randomBytes, randomUUID } from "node:crypto";
import http from "node:http";
import https from "node:https";
import { WebSocketServer } from "ws";

const server = process.argv[3] ? https.createServer(JSON.parse(process.argv[3])) : http.createServer();
const options = { server, perMessageDeflate: { threshold: 0 }, handleProtocols: (offered) => [...offered].at(-1) };
new WebSocketServer(options).on("connection", (socket) => {
  const session = randomUUID();
  socket.send(`hello ${session}`);
  socket.on("message", (data, isBinary) => {
    if (isBinary) return socket.send(Buffer.concat([data, randomBytes(1_200_000)]), { compress: false });
    if (String(data) === "bye") return socket.close(4001, `done ${session}`);
    socket.ping(session);
    socket.send(`${data} `, { fin: false });
    socket.send(`in ${session}`, { fin: true });
  });
});
server.listen(Number(process.argv[2]), "127.0.0.1", () => console.log("listening"));
