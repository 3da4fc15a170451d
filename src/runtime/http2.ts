import {
  type ClientHttp2Session,
  connect as connectSession,
  constants,
  createServer,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import { failedChannel } from "../model/channels.ts";
import { messageOf } from "../model/errors.ts";
import type { Channel, Part } from "../model/exchange.ts";
import type { Header } from "../model/http.ts";
import type { Http2, Http2Client, Http2Head, Http2Request, Http2Session, Http2Transport } from "../model/http2.ts";
import { receivedHeaders, sendHeaders } from "./http2/header-fields.ts";
import { Session } from "./http2/session.ts";
import { StreamChannel } from "./http2/stream-channel.ts";
import { streamReset } from "./http2/stream-failures.ts";

const MEBIBYTE = 1024 * 1024;

/** It is for the program and its server to set limits, so ours are out of the way. */
const OPTIONS = {
  maxSessionMemory: 4096,
  maxHeaderListPairs: 65_536,
  maxSendHeaderBlockLength: MEBIBYTE,
  streamResetBurst: 1_000_000,
  streamResetRate: 1_000_000,
};
const SETTINGS = { initialWindowSize: MEBIBYTE, maxHeaderListSize: MEBIBYTE };

function serve(transport: Http2Transport, onRequest: (request: Http2Request) => void): Http2Session {
  const session = new Session(transport, "program");
  const server = createServer({ ...OPTIONS, settings: SETTINGS });
  server.on("session", (started) => session.attach(started));
  server.on("stream", (stream: ServerHttp2Stream, fields: IncomingHttpHeaders, flags: number, raw?: string[]) => {
    const { ":method": method = "", ":scheme": scheme = "", ":authority": authority, ":path": target = "" } = fields;
    const head = { method, scheme, authority, target, headers: receivedHeaders(fields, raw) };
    const channel = session.track(StreamChannel.fromProgram(stream, session, method, flags));
    const { id } = stream;
    setImmediate(() => onRequest({ id, head, arrived: channel.inbox.take(), channel }));
  });
  server.emit("connection", session.socket);
  return session;
}

class Client extends Session implements Http2Client {
  readonly #client: ClientHttp2Session;

  constructor(transport: Http2Transport, origin: string) {
    super(transport, "server");
    const settings = { ...SETTINGS, enablePush: false };
    this.#client = connectSession(origin, { ...OPTIONS, settings, createConnection: () => this.socket });
    this.attach(this.#client);
  }

  request({ method, scheme, authority, target, headers }: Http2Head, parts: readonly Part[]): Channel {
    const client = this.#client;
    // The request crossed the server's goodbye. This code tells the program that it is safe to send it again.
    if (this.ending || this.dismissed || client.destroyed)
      return failedChannel(streamReset(constants.NGHTTP2_REFUSED_STREAM));
    const pseudo = Object.entries({ ":method": method, ":scheme": scheme, ":authority": authority, ":path": target });
    const block = [...pseudo.filter((field): field is [string, string] => !!field[1]), ...headers] satisfies Header[];
    const endStream = parts[0]?.kind === "end" && !parts[0].trailers;
    try {
      const stream = sendHeaders(block, (fields) => client.request(fields, { endStream, waitForTrailers: !endStream }));
      const channel = this.track(StreamChannel.toServer(stream, this, endStream));
      void channel.write(parts);
      return channel;
    } catch (error) {
      return failedChannel({ reason: "protocol", message: messageOf(error) });
    }
  }
}

export const http2: Http2 = { serve, connect: (transport, origin) => new Client(transport, origin) };
