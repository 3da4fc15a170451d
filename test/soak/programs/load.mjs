// Makes calls in several lanes until they fail, and notes each in a journal as soon as it has all of the answer.
// Given `counts`, it stops when each lane has finished that many.
import { createHash, randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import zlib from "node:zlib";

const KINDS = ["plain", "large", "gzip", "gzip-chunks", "events", "gzip-events", "gzip-closed-events"];
const LANES = 8;
const { origin, seed, journal, counts } = JSON.parse(process.argv[2]);
const headers = { authorization: `Bearer ${process.env.SOAK_API_KEY}`, "accept-encoding": "gzip" };
const agent = new https.Agent({ keepAlive: true });
const session = http2.connect(origin).on("error", () => {});
const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

/** It waits for no more than the last event, the announced length, or the end of the compressed data. */
function readAnswer(stream, fields, resolve) {
  const pieces = [];
  stream.on("end", () => resolve());
  stream.on("data", (bytes) => {
    pieces.push(bytes);
    const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
    if (size < Number(fields["content-length"])) return;
    const isEvents = fields["content-type"] === "text/event-stream";
    const finishFlush = isEvents ? zlib.constants.Z_SYNC_FLUSH : zlib.constants.Z_FINISH;
    try {
      const body = Buffer.concat(pieces);
      const decoded = fields["content-encoding"] ? zlib.gunzipSync(body, { finishFlush }) : body;
      if (!isEvents || decoded.includes("[DONE]\n\n")) resolve(decoded);
    } catch {
      // There is more to come.
    }
  });
}

/** Resolves to the decoded answer, or to nothing if it didn't come whole. */
function call(lane, path, body) {
  return new Promise((resolve) => {
    const fail = () => resolve();
    if (lane % 2 === 0) {
      const onResponse = (response) => readAnswer(response.on("error", fail), response.headers, resolve);
      https
        .request(origin + path, { method: "POST", agent, headers }, onResponse)
        .on("error", fail)
        .end(body);
    } else if (session.closed || session.destroyed) fail();
    else {
      const stream = session.request({ ":method": "POST", ":path": path, ...headers });
      stream.on("response", (fields) => readAnswer(stream, fields, resolve));
      stream.on("error", fail).on("close", fail);
      stream.end(body);
    }
  });
}

let wanted = counts?.reduce((sum, count) => sum + count, 0);
await Promise.all(
  Array.from({ length: LANES }, async (_, lane) => {
    for (let step = 0; ; step++) {
      const path = `/${KINDS[Number.parseInt(digest(`${seed}/${lane}/${step}`).slice(0, 6), 16) % KINDS.length]}/${lane}/${step}`;
      const answer = await call(lane, path, JSON.stringify({ id: randomUUID(), key: process.env.SOAK_API_KEY }));
      if (!answer || step === counts?.[lane]) return;
      appendFileSync(journal, `${JSON.stringify({ lane, path, digest: digest(answer) })}\n`);
      if (counts && --wanted === 0) process.exit();
    }
  }),
);
process.exit();
