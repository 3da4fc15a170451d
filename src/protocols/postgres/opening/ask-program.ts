import { decodeLatin1, encodeLatin1, NO_BYTES } from "../../../model/bytes.ts";
import type { Peer } from "../../../wire/peer.ts";
import { AUTH, authMessage, SCRAM } from "../../../wire/postgres/authentication.ts";
import { cString, fieldsOf } from "../../../wire/postgres/fields.ts";
import { CLIENT, type Message } from "../../../wire/postgres/messages.ts";
import { nextMessage } from "./next-message.ts";

const SOME_SALT = "AAAA";

/** Asks for the password in the clear, which goes no further than this process. Undefined if the program gives up. */
export async function askForPassword(program: Peer): Promise<Uint8Array | undefined> {
  const answer = await ask(program, AUTH.password);
  return answer && fieldsOf(answer).rawString();
}

/**
 * Asks as the server did in a login that the program gave up, as one does that has no password. Its own error then
 * comes out the same. Gives whether it has answered this time.
 */
export async function askAsRecorded(program: Peer, code: number): Promise<boolean> {
  if (code !== AUTH.sasl) return !!(await ask(program, code, code === AUTH.md5 ? encodeLatin1(SOME_SALT) : NO_BYTES));
  const first = await ask(program, code, cString(SCRAM), cString(""));
  const nonce = first && /,r=([^,]*)/.exec(decodeLatin1(first.bytes))?.[1];
  return !!nonce && !!(await ask(program, AUTH.saslContinue, encodeLatin1(`r=${nonce}0,s=${SOME_SALT},i=4096`)));
}

async function ask(program: Peer, code: number, ...data: Uint8Array[]): Promise<Message | undefined> {
  void program.write(authMessage(code, ...data).bytes);
  const answer = await nextMessage(program);
  return answer?.type === CLIENT.password ? answer : undefined;
}
