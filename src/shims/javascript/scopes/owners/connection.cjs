/** @import { Context, Journal } from "../types.d.ts" */
const { Loan, UNKNOWN } = require("../loan.cjs");

/** A member and not a WeakMap's entry, because an HTTP/2 session shows its socket only through a Proxy. */
const CONNECTION = Symbol("codeinstances.connection");

const MOST_UNSAID = 10_000;

/** Tells the recorder whose calls are sent on one connection. */
class Connection {
  /** How many bytes the program has sent. */
  sent = 0;
  /** Its calls are claimed one by one or by HTTP/2 stream, so bytes aren't counted. */
  isHttp = false;
  /** @type {string | undefined} Whose bytes are sent until further notice, where the client serves one at a time. */
  holder;
  #journal;
  #owner;
  /** @type {string | undefined} */
  #name;
  /** @type {[id: string, offset: number | undefined][]} What can't be said until the connection has a name. */
  #unsaid = [];

  /**
   * @param {Journal} journal
   * @param {Context} opener
   */
  constructor(journal, opener) {
    this.#journal = journal;
    this.opener = this.#owner = opener.id;
    this.#unsaid.push([opener.id, 0]);
    /** The context of the socket's events. One that a scope opens after its end belongs to its later work. */
    this.loan = opener.scope && new Loan(opener, opener.scope.hasEnded);
  }

  /**
   * Not every socket goes to the recorder, so nothing is said of one until it does.
   * @param {string} name
   * @returns {void}
   */
  open(name) {
    this.#name = name;
    for (const [id, offset] of this.#unsaid.splice(0)) this.#say(id, offset);
  }

  /**
   * The recorder counts afresh inside TLS.
   * @returns {void}
   */
  restart() {
    this.sent = 0;
    this.#say(this.opener, 0);
  }

  /**
   * @param {string} id Whoever is using the connection. If that isn't its opener, its events are nobody's from now on.
   * @returns {void}
   */
  noteUser(id) {
    if (this.loan && id !== this.opener && id !== UNKNOWN) this.loan.isRevoked = true;
  }

  /**
   * @param {string} id
   * @param {number} length Of the bytes that are about to be sent.
   * @returns {void}
   */
  sendBytes(id, length) {
    this.noteUser(id);
    // The first call is a login, or the reason why the connection was opened.
    const offset = id === UNKNOWN ? Math.max(this.sent, 1) : this.sent;
    if (id !== this.#owner) this.#say(id, offset);
    this.sent += length;
  }

  /**
   * @param {string} id
   * @param {number} [stream] In HTTP/2, the lowest number that the call's stream can have.
   * @returns {void}
   */
  sendHttpCall(id, stream) {
    this.noteUser(id);
    if (id !== this.#owner || (!this.isHttp && this.sent > 0)) this.#say(id, stream);
    this.isHttp = true;
  }

  /**
   * @param {string} id
   * @param {number | undefined} offset
   * @returns {void}
   */
  #say(id, offset) {
    this.#owner = id;
    if (this.#name === undefined) {
      // A long queue means that the socket went elsewhere.
      if (this.#unsaid.push([id, offset]) > MOST_UNSAID) this.#unsaid = [[UNKNOWN, 0]];
      return;
    }
    this.#journal.add(id, "sends", { connection: this.#name, offset });
    this.#journal.flush();
  }
}

/**
 * @param {unknown} socket
 * @param {Connection | undefined} connection
 * @returns {void}
 */
function attach(socket, connection) {
  Object.defineProperty(socket, CONNECTION, { value: connection, configurable: true, writable: true });
}

/**
 * @param {unknown} socket
 * @returns {Connection | undefined} Nothing for a socket that the program didn't open.
 */
function connectionBehind(socket) {
  return Object(socket)[CONNECTION];
}

module.exports = { attach, Connection, connectionBehind };
