import type { Peer } from "../../../wire/peer.ts";
import { AUTH, authMessage, readAuth } from "../../../wire/postgres/authentication.ts";
import { fieldsOf, message } from "../../../wire/postgres/fields.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { bytesOfAll, type Message, SERVER } from "../../../wire/postgres/messages.ts";
import { errorMessage } from "../../../wire/postgres/server-messages.ts";
import { askAsRecorded, askForPassword } from "./ask-program.ts";
import type { LiveLogin } from "./live-login.ts";

const PASSWORD_REQUESTS: readonly (number | undefined)[] = [AUTH.password, AUTH.md5, AUTH.sasl];
/** Before protocol 3.2, the secret in BackendKeyData always has this size. */
const SHORT_SECRET_BYTES = 4;

/**
 * What the file keeps of a login. Of the authentication, that is only the code of the first request, and whether it was
 * accepted. Whoever has the secret in BackendKeyData can cancel the connection's statements, so that is left out too.
 */
export function keptOf({ said, asked, isAccepted }: LiveLogin): Message[] {
  const codes = [...(asked === undefined ? [] : [asked]), ...(isAccepted ? [AUTH.ok] : [])];
  const messages = said.map((one) => withSecret(one, (size) => new Uint8Array(size)));
  return [...codes.map((code) => authMessage(code)), ...messages];
}

/** Tells the program what `keptOf` gave. It is asked for its password only if that may be needed later. */
export async function replayLogin(
  program: Peer,
  packet: StartUpPacket,
  kept: readonly Message[],
  wantsPassword: boolean,
): Promise<{ readonly said: Message[]; readonly password?: Uint8Array | undefined }> {
  const codes = kept.flatMap((one) => readAuth(one)?.code ?? []);
  const asked = codes.find((code) => code !== AUTH.ok);
  const wantsMore = packet.minorVersion > 0 || [...packet.parameters.keys()].some((name) => name.startsWith("_pq_."));
  if (wantsMore) void program.write(bytesOfAll(kept.filter(({ type }) => type === SERVER.negotiateVersion)));
  const secretOf = (size: number): Uint8Array =>
    crypto.getRandomValues(new Uint8Array(packet.minorVersion < 2 ? SHORT_SECRET_BYTES : size));
  const said = kept
    .filter(({ type }) => type !== SERVER.authentication && type !== SERVER.negotiateVersion)
    .map((one) => withSecret(one, secretOf));
  const last = said.at(-1)?.type;
  if (asked !== undefined && last !== SERVER.ready && last !== SERVER.error && !codes.includes(AUTH.ok)) {
    const text = "codeinstances: the recorded program gave up this login, as one does that has no password";
    const isAnswered = await askAsRecorded(program, asked);
    if (isAnswered) void program.write(errorMessage({ severity: "FATAL", code: "28000", text }).bytes);
    return { said: [] };
  }
  const isAsked = wantsPassword && last === SERVER.ready && PASSWORD_REQUESTS.includes(asked);
  const password = isAsked ? await askForPassword(program) : undefined;
  if (isAsked && !password) return { said: [] };
  void program.write(bytesOfAll(codes.includes(AUTH.ok) ? [authMessage(AUTH.ok), ...said] : said));
  return { said, password };
}

function withSecret(one: Message, secretOf: (size: number) => Uint8Array): Message {
  if (one.type !== SERVER.backendKey) return one;
  const fields = fieldsOf(one);
  return message(one.type, fields.bytes(4), secretOf(fields.rest().length));
}
