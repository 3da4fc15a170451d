import type { Http2Session as NodeSession } from "node:http2";
import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../../model/errors.ts";
import type { Failure } from "../../model/failure.ts";
import { CLOSED } from "../../model/failure.ts";
import type { Http2Session, Http2Transport } from "../../model/http2.ts";
import { deferred, within } from "../../model/waiting.ts";
import { type GoAway, GoAwayFilter } from "./goaway-filter.ts";
import type { StreamChannel, StreamOwner } from "./stream-channel.ts";

const CLIENT_PREFACE_BYTES = 24;
/** Far above a stream's window, so that a few stalled streams don't stall the rest. */
const CONNECTION_WINDOW_BYTES = 2 ** 30;
/** How long a stream that is to lose its connection waits for the other streams on it. */
const LOSING_MS = 2000;
/** Long enough for the last stream's final frames to have left node:http2. */
const LEAVING_MS = 250;

/** Runs a node:http2 session over a transport, and keeps track of its streams. */
export class Session implements Http2Session, StreamOwner {
  ending: Failure | undefined;
  /** The server has said that it takes no more streams. */
  protected dismissed = false;
  /** What node:http2 takes for the socket. */
  readonly socket: Duplex;
  readonly #transport: Http2Transport;
  readonly #filter: GoAwayFilter;
  readonly #ended = deferred<Failure>();
  readonly #leaving = deferred<number>();
  readonly #open = new Set<StreamChannel>();
  /** Open streams that only wait for the connection to end. */
  readonly #losing = new Map<StreamChannel, Failure>();
  #endLike: Failure | undefined;
  #session: NodeSession | undefined;

  constructor(transport: Http2Transport, peer: "program" | "server") {
    this.#transport = transport;
    this.#filter =
      peer === "program"
        ? new GoAwayFilter(CLIENT_PREFACE_BYTES, () => void this.#closeOnceIdle())
        : new GoAwayFilter(0, (frame) => this.#onGoAway(frame));
    this.socket = new Duplex({
      read: () => void this.#pull(),
      write: (bytes: Uint8Array, _encoding, done) => void transport.write(new Uint8Array(bytes)).then(() => done()),
      final: (done) => {
        done();
        void this.#onInputEnd(CLOSED);
      },
    });
    this.socket.on("error", () => {}).on("close", () => void this.#onInputEnd(CLOSED));
  }

  get ended(): Promise<Failure> {
    return this.#ended.promise;
  }

  get leaving(): Promise<number> {
    return this.#leaving.promise;
  }

  attach(session: NodeSession): void {
    this.#session = session;
    session.on("error", (error) => this.#finish({ reason: "protocol", message: messageOf(error) }));
    session.once("remoteSettings", () => session.destroyed || session.setLocalWindowSize(CONNECTION_WINDOW_BYTES));
  }

  track(channel: StreamChannel): StreamChannel {
    this.#open.add(channel);
    void channel.closed.then(() => {
      this.#open.delete(channel);
      this.#losing.delete(channel);
      this.#endIfIdle();
    });
    return channel;
  }

  goAway(code: number): void {
    if (this.#session?.destroyed === false && !this.ending) this.#session.goaway(code);
  }

  end(like: Failure): void {
    this.#endLike = like;
    this.#endIfIdle();
  }

  async lose(channel: StreamChannel, like: Failure): Promise<boolean> {
    this.#losing.set(channel, like);
    this.#endIfIdle();
    const lost = await within(LOSING_MS, channel.closed);
    this.#losing.delete(channel);
    return lost;
  }

  #endIfIdle(): void {
    const like = this.#endLike ?? this.#losing.values().next().value;
    if (like && this.#open.size === this.#losing.size) void this.#onInputEnd(like);
  }

  /** After its GOAWAY, most clients hang up once they have their answers. Bun's waits for the server to. */
  async #closeOnceIdle(): Promise<void> {
    do {
      await Promise.all([...this.#open].map((channel) => channel.closed));
      if (await within(LEAVING_MS, this.ended)) return;
    } while (this.#open.size > 0);
    this.end(this.#endLike ?? CLOSED);
  }

  #onGoAway({ lastStream, code }: GoAway): void {
    this.dismissed = true;
    for (const channel of this.#open) channel.refuseIfAfter(lastStream);
    this.#leaving.resolve(code);
  }

  async #pull(): Promise<void> {
    const input = await this.#transport.read();
    if (!(input instanceof Uint8Array)) return this.#onInputEnd(input);
    if (this.ending) return;
    const bytes = this.#filter.feed(input);
    if (bytes.length > 0) this.socket.push(bytes);
    else void this.#pull();
  }

  /** Frames that are on their way in or out get through first. */
  async #onInputEnd(like: Failure): Promise<void> {
    for (const channel of this.#open) channel.inbox.liftLimit();
    const deadline = performance.now() + LEAVING_MS;
    do {
      await nextTurn();
      await nextTurn();
      // The socket takes one write at a time, and drops those that still wait when it is destroyed.
    } while (this.socket.writableLength > 0 && !this.ending && performance.now() < deadline);
    this.#finish(like);
  }

  #finish(like: Failure): void {
    if (this.ending) return;
    this.ending = like;
    for (const channel of this.#open) channel.abandon();
    this.#transport.end(like);
    this.socket.destroy();
    this.#ended.resolve(like);
  }
}
