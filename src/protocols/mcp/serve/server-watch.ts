import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Clock } from "../../../model/clock.ts";
import type { Channel, Exchange, Part, Responder, Sender } from "../../../model/exchange.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import { deferred } from "../../../model/waiting.ts";
import { MCP_PROTOCOL, type McpExchange, processOf } from "../mcp-call.ts";
import { textAt } from "../messages.ts";
import { FirstLine } from "./first-line.ts";
import { ServerCommand } from "./server-command.ts";

/** How many entries `#started` keeps. A service that starts an MCP server for each request would otherwise fill our memory. */
const MOST_COUNTED = 10_000;

/** Tells by its first line of input whether a kept command is a server. Any other command's call is left as it is. */
export class ServerWatch {
  readonly #clock: Clock;
  /** How many servers have been started, for each command line and folder, and apart for each request or job. */
  readonly #started = new Map<string, number>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Takes the place of `responder.respond(command)`. */
  respond(command: Exchange<ByteCallHead>, responder: Pick<Responder, "respond">): Promise<void> {
    const firstLine = new FirstLine(command.program, command.arrived);
    if (firstLine.isRequest === false) return responder.respond(command);
    let server: ServerCommand | undefined;
    let input: Pick<Channel, "read"> | undefined;
    /** The real process while it isn't known to be a server's, and the reading of it that is under way. */
    let early: { readonly process: Channel; unread?: Promise<readonly Part[]> } | undefined;
    let attached: Channel | undefined;
    const settled = deferred<undefined>();
    const broken = deferred<unknown>();
    // What goes wrong in one of the server's calls, such as a damaged file, is reported as its command's.
    const forServer = {
      respond: (call: McpExchange): Promise<void> =>
        responder.respond({ ...call, sender: senderOf(call, command) }).catch(broken.resolve),
    };

    const settle = async (): Promise<readonly Part[]> => {
      if (await firstLine.settle(this.#clock)) {
        server = new ServerCommand(command, this.#headFor(command), forServer, this.#clock);
        if (early) server.real.adopt(early.process, early.unread);
        attached = early && server.attach();
        // A replay must have found the command's call, or refused it, before the first of the server's calls begins.
        void this.#clock.within(0, deferred().promise).then(() => server?.listen(firstLine));
      }
      input = server?.input ?? firstLine;
      settled.resolve(undefined);
      return input.read();
    };

    function forward(first: readonly Part[]): Channel {
      if (server) return server.start(first);
      const own: NonNullable<typeof early> = { process: command.forward(first) };
      early = own;
      async function read(): Promise<readonly Part[]> {
        if (attached) return attached.read();
        own.unread ??= own.process.read();
        const parts = await (input ? own.unread : Promise.race([own.unread, settled.promise]));
        if (attached || !parts) return read();
        own.unread = undefined;
        return parts;
      }
      return { read, write: (parts) => (attached ?? own.process).write(parts) };
    }

    const responded = responder.respond({
      ...command,
      request: firstLine.isRequest ? withoutOpeningInput(command.request) : command.request,
      arrived: [],
      program: { read: () => input?.read() ?? settle(), write: (parts) => (server ?? command.program).write(parts) },
      forward,
      closing: () => server?.closing.promise,
      isResumable: () => server?.isResumable ?? false,
      resume: async () => server?.attach() ?? forward([]),
    });
    return Promise.race([responded, broken.promise.then((error) => Promise.reject(error))]);
  }

  #headFor({ request, sender }: Exchange<ByteCallHead>): ByteCallHead {
    const key = `${sender?.scope} ${processOf(request)}`;
    const number = (this.#started.get(key) ?? 0) + 1;
    this.#started.delete(key);
    this.#started.set(key, number);
    const [oldest = ""] = this.#started.keys();
    if (this.#started.size > MOST_COUNTED) this.#started.delete(oldest);
    const shared = request.headers.filter(([name]) => ["word", "folder", "base", "run"].includes(name));
    return { ...request, protocol: MCP_PROTOCOL, headers: [...shared, ["process", String(number)]] };
  }
}

/** A shim names the owner of each request by its id and its tool, since many requests or jobs may share the server. */
function senderOf({ request, line }: McpExchange, { sender }: Exchange): Sender {
  const [starter, tool = ""] = [sender?.scope, textAt(line.messages[0], "params", "name")];
  return { starter, connection: `rpc-${starter}-${headerValue(request.headers, "id")}-${tool}` };
}

/** Whether a client's first request is there before the server has started is a race, and no part of the command's call. */
function withoutOpeningInput(head: ByteCallHead): ByteCallHead {
  return { ...head, headers: head.headers.map(([name, value]): Header => [name, name === "input" ? "later" : value]) };
}
