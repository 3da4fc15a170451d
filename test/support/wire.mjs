/** A socket read and written as Latin-1 text, one character a byte. A read returns less when the connection ends. */
export class Wire {
  /** `closed`, or an error code. Undefined while the connection is open. */
  ending;
  #unread = "";
  #wake = () => {};

  constructor(socket) {
    this.socket = socket;
    socket.setNoDelay(true);
    socket.on("data", (bytes) => {
      this.#unread += bytes.toString("latin1");
      this.#wake();
    });
    for (const event of ["end", "close", "error"]) {
      socket.on(event, (error) => {
        this.ending ??= error?.code ?? "closed";
        this.#wake();
      });
    }
  }

  /** Resolves once the text has left this process. */
  send(text) {
    return new Promise((resolve) => this.socket.write(Buffer.from(text, "latin1"), () => resolve()));
  }

  until(marker) {
    return this.#read(() => (this.#unread.includes(marker) ? this.#unread.indexOf(marker) + marker.length : Infinity));
  }

  take(size) {
    return this.#read(() => size);
  }

  head() {
    return this.until("\r\n\r\n");
  }

  /** The body that follows an HTTP head, with its chunk framing and trailers. */
  async body(head) {
    const length = /^content-length: *(\d+)/im.exec(head)?.[1];
    if (length) return this.take(Number(length));
    if (!/^transfer-encoding: *chunked/im.test(head)) return head.startsWith("HTTP/") ? this.take(Infinity) : "";
    let body = "";
    for (let size = 1; size > 0; ) {
      const line = await this.until("\r\n");
      size = Number.parseInt(line, 16);
      body += line + (size > 0 ? await this.take(size + 2) : "");
    }
    for (let line; line !== "\r\n" && line !== ""; body += line) line = await this.until("\r\n");
    return body;
  }

  close() {
    this.socket.destroy();
  }

  async #read(wanted) {
    while (wanted() > this.#unread.length && !this.ending) await new Promise((resolve) => (this.#wake = resolve));
    const text = this.#unread.slice(0, wanted());
    this.#unread = this.#unread.slice(text.length);
    return text;
  }
}
