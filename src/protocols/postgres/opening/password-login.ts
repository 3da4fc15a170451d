import { md5 } from "hash-wasm";
import { concatBytes, decodeLatin1, encodeLatin1, encodeUtf8 } from "../../../model/bytes.ts";
import type { Peer } from "../../../wire/peer.ts";
import { AUTH, type AuthRequest, mechanismsIn, readAuth, SCRAM_PLUS } from "../../../wire/postgres/authentication.ts";
import { cString, message, sized } from "../../../wire/postgres/fields.ts";
import { CLIENT, type Message, SERVER } from "../../../wire/postgres/messages.ts";
import { nextMessage } from "./next-message.ts";
import { startScram } from "./scram.ts";

/**
 * Answers a server's request for a password in the client's place, and gives the server's next message. The password
 * itself goes out only if the server asks for it in the clear, which the client has just shown itself willing to answer.
 */
export async function logInWithPassword(
  server: Peer,
  request: AuthRequest,
  user: string,
  password: Uint8Array,
): Promise<Message | undefined> {
  function reply(...fields: Uint8Array[]): Promise<Message | undefined> {
    void server.write(message(CLIENT.password, ...fields).bytes);
    return nextMessage(server);
  }
  if (request.code === AUTH.password) return reply(cString(password));
  if (request.code === AUTH.md5) {
    const stored = await md5(concatBytes([password, encodeUtf8(user)]));
    return reply(cString(`md5${await md5(concatBytes([encodeLatin1(stored), request.data]))}`));
  }
  const mayBind = mechanismsIn(request).includes(SCRAM_PLUS);
  const scram = await startScram(password, mayBind ? server.connection.serverCertificate?.() : undefined);
  let said = await reply(cString(scram.mechanism), sized(encodeLatin1(scram.first)));
  const challenge = readAuth(said);
  if (challenge?.code === AUTH.saslContinue) {
    const { final, expected } = await scram.answer(decodeLatin1(challenge.data));
    said = await reply(encodeLatin1(final));
    const proof = readAuth(said);
    if (proof?.code === AUTH.saslFinal && decodeLatin1(proof.data) === expected) return nextMessage(server);
  }
  if (!said || said.type === SERVER.error) return said;
  throw new Error("the server didn't prove that it knows the password");
}
