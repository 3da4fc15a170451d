import { concatBytes, decodeLatin1, hexOf, viewOf } from "../model/bytes.ts";

export interface ClientHello {
  readonly serverName: string | undefined;
  /** The application protocols on offer (ALPN), most wanted first. */
  readonly protocols: readonly string[];
  /** Its random bytes in hex, which tell this handshake from every other. */
  readonly random: string;
  /** The same on every connection of one TLS library with one set-up. What it trusts doesn't show here. */
  readonly fingerprint: string;
}

const [HANDSHAKE_RECORD, DATA_RECORD] = [22, 23];
const [SERVER_NAME_EXTENSION, ALPN_EXTENSION] = [0, 16];
/** Supported groups, signature algorithms and ALPN, whose content differs between clients and not between connections. */
const TELLING_EXTENSIONS = [10, 13, ALPN_EXTENSION];
/** Padding, a session ticket, a pre-shared key and early data come and go as a client resumes sessions. */
const PASSING_EXTENSIONS = [21, 35, 41, 42];
const RECORD_HEADER = 5;
const MAX_HELLO_BYTES = 64 * 1024;

/** Reads the start of a TLS connection (RFC 8446, section 4.1.2). Undefined if the bytes are something else. */
export function parseClientHello(bytes: Uint8Array): ClientHello | "incomplete" | undefined {
  if (bytes[0] !== HANDSHAKE_RECORD || (bytes[1] ?? 3) !== 3 || (bytes[RECORD_HEADER] ?? 1) !== 1) return undefined;
  const message = concatBytes(recordsOf(bytes, HANDSHAKE_RECORD));
  const size = message.length < 4 ? undefined : viewOf(message).getUint32(0) & 0xffffff;
  if (size === undefined || message.length < 4 + size) return bytes.length > MAX_HELLO_BYTES ? undefined : "incomplete";
  try {
    return readHello(new Fields(message.subarray(4, 4 + size)));
  } catch {
    return undefined;
  }
}

/** How many encrypted bytes the whole records among these hold. */
export function encryptedSize(bytes: Uint8Array): number {
  return recordsOf(bytes, DATA_RECORD).reduce((size, record) => size + record.length, 0);
}

function recordsOf(bytes: Uint8Array, type: number): Uint8Array[] {
  const records: Uint8Array[] = [];
  for (let offset = 0; offset + RECORD_HEADER <= bytes.length; ) {
    const end = offset + RECORD_HEADER + viewOf(bytes).getUint16(offset + 3);
    if (end <= bytes.length && bytes[offset] === type) records.push(bytes.subarray(offset + RECORD_HEADER, end));
    offset = end;
  }
  return records;
}

function readHello(hello: Fields): ClientHello {
  hello.take(2); // version
  const random = hexOf(hello.take(32));
  hello.vector(1); // session
  const cipherSuites = hello.vector(2).codes();
  hello.vector(1); // compression
  let serverName: string | undefined;
  const protocols: string[] = [];
  const traits: string[] = [];
  for (const extensions = hello.empty ? hello : hello.vector(2); !extensions.empty; ) {
    const type = extensions.number(2);
    const content = extensions.vector(2);
    if (!isGrease(type) && !PASSING_EXTENSIONS.includes(type)) {
      traits.push(`${type}:${TELLING_EXTENSIONS.includes(type) ? content.codes() : ""}`);
    }
    if (type === SERVER_NAME_EXTENSION) {
      const names = content.vector(2);
      names.take(1);
      serverName = names.vector(2).text().toLowerCase();
    } else if (type === ALPN_EXTENSION) {
      for (const list = content.vector(2); !list.empty; ) protocols.push(list.vector(1).text());
    }
  }
  // Sorted, because Chrome and rustls shuffle their extensions.
  return { serverName, protocols, random, fingerprint: [cipherSuites, ...traits.sort()].join(" ") };
}

/** A meaningless code that some clients draw at random for each connection (RFC 8701). */
function isGrease(code: number): boolean {
  return (code & 0x0f0f) === 0x0a0a && code >> 8 === (code & 0xff);
}

class Fields {
  #bytes: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get empty(): boolean {
    return this.#bytes.length === 0;
  }

  take(size: number): Uint8Array {
    if (size > this.#bytes.length) throw new RangeError("a field runs past the end of the ClientHello");
    const taken = this.#bytes.subarray(0, size);
    this.#bytes = this.#bytes.subarray(size);
    return taken;
  }

  number(size: number): number {
    return this.take(size).reduce((value, byte) => value * 256 + byte, 0);
  }

  vector(lengthSize: number): Fields {
    return new Fields(this.take(this.number(lengthSize)));
  }

  /** What is left, as a list of two-byte codes without the random ones. It consumes nothing. */
  codes(): string {
    const view = viewOf(this.#bytes);
    const codes = Array.from({ length: this.#bytes.length >> 1 }, (_, index) => view.getUint16(2 * index));
    return codes.filter((code) => !isGrease(code)).join();
  }

  text(): string {
    return decodeLatin1(this.#bytes);
  }
}
