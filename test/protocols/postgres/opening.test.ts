import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseEndpoint } from "../../../src/model/address.ts";
import { expectedClient } from "../../../src/protocols/postgres/opening/expected-client.ts";
import { nextMessage } from "../../../src/protocols/postgres/opening/next-message.ts";
import { logInWithPassword } from "../../../src/protocols/postgres/opening/password-login.ts";
import { startScram } from "../../../src/protocols/postgres/opening/scram.ts";
import { Peer } from "../../../src/wire/peer.ts";
import { AUTH, authMessage, readAuth } from "../../../src/wire/postgres/authentication.ts";
import { encryptionAskedIn, parseFirstPacket } from "../../../src/wire/postgres/first-packet.ts";
import { fuzzSettings, mangled } from "../../support/fuzz.ts";

const START_UP = Buffer.from("\0\0\0\x14\0\x03\0\0user\0agent\0\0", "latin1");
const SSL_REQUEST = Buffer.from("0000000804d2162f", "hex");

/** `answer` is given each message that is written to the peer. */
function peerSaying(pieces: Uint8Array[], answer?: (written: Buffer) => Uint8Array) {
  let input: ReadableStreamDefaultController;
  const readable = new ReadableStream({
    start(controller) {
      input = controller;
      for (const piece of pieces) input.enqueue(piece);
      if (!answer) input.close();
    },
  });
  return new Peer({
    readable,
    writable: new WritableStream({ write: (bytes) => input.enqueue(answer(Buffer.from(bytes))) }),
  });
}

test("SCRAM gives the proofs of the example in RFC 7677", async () => {
  const scram = await startScram(Buffer.from("pencil"), undefined, "rOprNGfwEbeRWgbNEkqO", "user");
  const nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  expect(await scram.answer(`r=${nonce},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096`)).toEqual({
    final: `c=biws,r=${nonce},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=`,
    expected: "v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=",
  });
});

test.each(["r=other,s=AAAA,i=1", "r=ours1,s=AAAA,i=99999999999", "r=ours1,s=AAAA,i=0", ""])(
  "the SCRAM challenge %p is refused",
  async (challenge) => {
    const scram = await startScram(Buffer.from("pencil"), undefined, "ours");
    await expect(scram.answer(challenge)).rejects.toThrow("SCRAM challenge");
  },
);

test.each([
  ["a wrong proof", authMessage(AUTH.saslFinal, Buffer.from("v=AAAA"))],
  ["no proof", authMessage(AUTH.ok)],
  ["a request for the password itself", authMessage(AUTH.password)],
])("a server that ends SCRAM with %s is turned down, and never sees the password", async (_, last) => {
  const written = [];
  const server = peerSaying([], (bytes) => {
    const challenge = `r=${/,r=(\w+)/.exec(bytes.toString())[1]}x,s=AAAA,i=1`;
    return (written.push(bytes) === 1 ? authMessage(AUTH.saslContinue, Buffer.from(challenge)) : last).bytes;
  });
  const request = readAuth(authMessage(AUTH.sasl, Buffer.from("SCRAM-SHA-256\0\0")));
  await expect(logInWithPassword(server, request, "agent", Buffer.from("pencil"))).rejects.toThrow("didn't prove");
  expect(Buffer.concat(written).includes("pencil")).toBe(false);
});

test("a message is read whole and byte by byte, and one past the limit is refused at once", async () => {
  const { bytes } = authMessage(AUTH.md5, Buffer.from("salt"));
  for (const pieces of [[Buffer.concat([bytes, bytes])], [...bytes, ...bytes].map((byte) => Uint8Array.of(byte))]) {
    const peer = peerSaying(pieces);
    const read = [await nextMessage(peer), await nextMessage(peer), await nextMessage(peer)];
    expect(read.map((one) => readAuth(one)?.code)).toEqual([AUTH.md5, AUTH.md5, undefined]);
  }
  expect(await nextMessage(peerSaying([Buffer.from("R\x10\0\0\0")], () => bytes))).toBeUndefined();
});

test("a first packet is incomplete until its last byte", () => {
  for (let size = 1; size < START_UP.length; size++)
    expect(parseFirstPacket(START_UP.subarray(0, size))).toBe("incomplete");
  expect(parseFirstPacket(START_UP).parameters).toEqual(new Map([["user", "agent"]]));
  expect([SSL_REQUEST, SSL_REQUEST.subarray(0, 7), START_UP].map(encryptionAskedIn)).toEqual([
    "tls",
    undefined,
    undefined,
  ]);
});

test("no damaged first packet is both a request for encryption and something else", () => {
  const property = fc.property(mangled(fc.constantFrom(START_UP, SSL_REQUEST)), (bytes) => {
    const packet = parseFirstPacket(bytes);
    if (encryptionAskedIn(bytes)) expect(packet).toBeUndefined();
    else if (typeof packet === "object") expect(bytes.readInt32BE()).toBe(packet.bytes.length);
  });
  fc.assert(property, fuzzSettings(1, 2000));
});

const BINDING = { obstacle: "channel-binding" };
test.each([
  [{ DATABASE_URL: "postgres://me:pw@db.test/shop?channel_binding=require" }, [], BINDING],
  [{ DATABASE_URL: "postgres://me:pw@other.test/shop?channel_binding=require" }, [], {}],
  [{ DATABASE_URL: "postgres://db.test:6543/shop?channel_binding=require" }, [], {}],
  [{ PGCHANNELBINDING: "require" }, ["psql", "-h", "db.test"], BINDING],
  [{ PGCHANNELBINDING: "require" }, ["psql", "host=db.test channel_binding=prefer"], {}],
  [{}, ["sh", "-c", "PGREQUIREAUTH=md5 psql -h db.test"], BINDING],
  [{}, ["psql", "host=db.test sslcert='/me.crt'"], { obstacle: "client-certificate" }],
  [{ PGSSLMODE: "require" }, [], { tolerates: "issuer", isGuess: true }],
  [{ PGSSLMODE: "require", PGSSLROOTCERT: "roots.pem" }, [], {}],
])("the variables %j and the command %j say %j of a client", (env, command, policy) => {
  expect(expectedClient({ env, command }, parseEndpoint("db.test:5432"))).toEqual(policy);
});
