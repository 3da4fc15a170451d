// Answers with a file and with trailers.
import { createServer } from "node:http2";

createServer()
  .on("stream", (stream) => {
    stream.respondWithFile(import.meta.filename, {}, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "x-total": "1" }));
  })
  .listen(Number(process.argv[2]), "127.0.0.1");
