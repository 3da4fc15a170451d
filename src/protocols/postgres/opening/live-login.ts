import { decodeLatin1 } from "../../../model/bytes.ts";
import { holdsPlaceholder } from "../../../model/placeholders.ts";
import type { Peer } from "../../../wire/peer.ts";
import {
  AUTH,
  type AuthRequest,
  mechanismsIn,
  methodOf,
  readAuth,
  SCRAM_PLUS,
} from "../../../wire/postgres/authentication.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { type Message, SERVER } from "../../../wire/postgres/messages.ts";
import type { Route } from "../../wire-format.ts";
import { askForPassword } from "./ask-program.ts";
import { nextMessage } from "./next-message.ts";

const MOST_MESSAGES = 1000;

/** One login to the real server. Its members say how far it came, also after `run` has thrown. */
export class LiveLogin {
  /** What the server said up to its first ReadyForQuery or error, without its Authentication messages. */
  readonly said: Message[] = [];
  /** How many of those the program has been given already. */
  given = 0;
  /** The code of the first Authentication request that the program was sent. */
  asked: number | undefined;
  /** It was asked for its password, so that we could log in for it. */
  isInClientsPlace = false;
  /** The program left when it was asked. */
  gaveUp = false;
  /** The server has accepted the login, which an error may still follow. */
  isAccepted = false;
  readonly #server: Peer;
  readonly #packet: StartUpPacket;
  readonly #route: Route;
  readonly #program: Peer | undefined;
  #password: Uint8Array | undefined;
  #wasChallenged = false;

  /** Without a `program`, there is nobody to ask any more, and only the `password` can answer the server. */
  constructor(server: Peer, packet: StartUpPacket, route: Route, from: { program?: Peer; password?: Uint8Array }) {
    this.#server = server;
    this.#packet = packet;
    this.#route = route;
    this.#program = from.program;
    this.#password = from.password;
  }

  /** Rejects with a message for the user if we are the ones who end the login. */
  async run(): Promise<void> {
    void this.#server.write(this.#packet.bytes);
    let next = await nextMessage(this.#server);
    for (let count = 0; next && count < MOST_MESSAGES; count++) {
      const request = readAuth(next);
      if (!request) this.said.push(next);
      if (next.type === SERVER.error) return;
      if (!request && !this.isAccepted && next.type !== SERVER.negotiateVersion && next.type !== SERVER.notice)
        throw new Error("the server went on without accepting the login");
      if (next.type === SERVER.ready) return;
      next = await (request ? this.#answer(request, next) : nextMessage(this.#server));
    }
  }

  /** Gives the server's next message. */
  async #answer(request: AuthRequest, whole: Message): Promise<Message | undefined> {
    const { logins, mayGoLive } = this.#route.opening ?? {};
    const [method, program] = [methodOf(request), this.#program];
    const isChecked = logins !== undefined && !(method === "none" && this.#wasChallenged);
    if (isChecked && !allows(logins, method))
      throw new Error(`authentication method requirement "${logins}" failed: the server chose ${method ?? "another"}`);
    this.isAccepted = method === "none";
    if (this.isAccepted) return nextMessage(this.#server);
    this.#wasChallenged = true;
    // A client would bind its login to our certificate, and the server would then turn it down.
    const wouldBind = mechanismsIn(request).includes(SCRAM_PLUS);
    if (program && !(method && (wouldBind || isChecked || mayGoLive))) return this.#relay(program, request, whole);
    if (program && !this.#password) {
      this.isInClientsPlace = true;
      this.#beforeAsking(program, AUTH.password);
      this.#password = await askForPassword(program);
      this.gaveUp = !this.#password;
      if (this.gaveUp) return undefined;
    }
    if (!method) throw new Error("the server asks for a kind of login that only the program can make, as it connects");
    if (!this.#password) throw new Error("the server asks for a password, which it didn't in the recording");
    if (mayGoLive && holdsPlaceholder(decodeLatin1(this.#password)))
      throw new Error("the password is a placeholder from the recording; set its variable, or give the command again");
    const { logInWithPassword } = await import("./password-login.ts");
    return logInWithPassword(this.#server, request, this.#packet.parameters.get("user") ?? "", this.#password);
  }

  /** The program answers by itself. Not every request has an answer, so both sides are listened to. */
  async #relay(program: Peer, { code }: AuthRequest, whole: Message): Promise<Message | undefined> {
    this.#beforeAsking(program, code);
    void program.write(whole.bytes);
    const server = this.#server;
    while (!server.hasInput && !server.ending && !this.gaveUp) {
      await Promise.race([server.ready(), program.ready()]);
      if (program.hasInput) void server.write(program.take());
      else this.gaveUp = program.ending !== undefined;
    }
    return this.gaveUp ? undefined : nextMessage(server);
  }

  #beforeAsking(program: Peer, code: number): void {
    this.asked ??= code;
    for (const { bytes } of this.said.slice(this.given)) void program.write(bytes);
    this.given = this.said.length;
  }
}

/** `logins` is libpq's `require_auth`: the methods that are allowed, or with `!` before each, those that aren't. */
function allows(logins: string, method: string | undefined): boolean {
  const listed = logins.split(",");
  if (method === undefined) return false;
  return logins.startsWith("!") ? !listed.includes(`!${method}`) : listed.includes(method);
}
