import * as v from "valibot";
import { decodeUtf8, randomHex } from "../../../model/bytes.ts";
import { systemClock } from "../../../model/clock.ts";
import { type CommandStart, INPUT_KINDS, type RunOrder, type Unwiring } from "../../../model/commands.ts";
import { type Channel, fromSender, type Part, type Responder } from "../../../model/exchange.ts";
import { fileNameOf } from "../../../model/paths.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { shortened } from "../../../model/wording.ts";
import { textFrame } from "../../../wire/command-frames.ts";
import type { Peer } from "../../../wire/peer.ts";
import { ServerWatch } from "../../mcp/serve/server-watch.ts";
import { commandHead, lineOf } from "../head.ts";
import { CallerChannel, realChannel } from "./channels.ts";
import { type StartOutlook, settleStart } from "./failed-start.ts";
import { FrameLink } from "./frame-link.ts";

const START = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    program: v.string(),
    args: v.array(v.string()),
    cwd: v.string(),
    input: v.picklist(INPUT_KINDS),
    unreadInput: v.optional(v.string()),
    descriptors: v.optional(v.array(v.number())),
    commands: v.optional(v.array(v.array(v.string()))),
    because: v.optional(v.picklist(["input", "script"])),
    script: v.optional(v.string()),
    nth: v.optional(v.number()),
    starter: v.optional(v.string()),
    turn: v.optional(v.number()),
    scope: v.optional(v.string()),
    ask: v.optional(v.string()),
    background: v.optional(v.boolean()),
  }),
);

export interface CommandServerSettings extends StartOutlook {
  /** The folder in which the run's program started, as it sees that. */
  readonly base: string;
  unwiring(): Unwiring;
  /** Whether this identifies the standard input of the run's program, which the recording has by itself. */
  isRunsInput(identity: string): boolean;
  /** Told of each command that the program starts, as the simple commands that it amounts to. */
  admit(commands: readonly (readonly string[])[]): { readonly isToRun: boolean };
  onWarning(message: string): void;
}

/**
 * Makes a call of each stand-in that connects. To send the call on is to tell the stand-in to start the real command,
 * which it then connects a second time. So neither direction of either end ever waits behind another.
 */
export class CommandServer {
  /** Whether any real command has been started. */
  hasRunAny = false;
  readonly #settings: CommandServerSettings;
  readonly #servers = new ServerWatch(systemClock);
  readonly #awaited = new Map<string, Deferred<FrameLink | undefined>>();

  constructor(settings: CommandServerSettings) {
    this.#settings = settings;
  }

  /** `target` is `/command?`, with the id of a `RunOrder` after it for the second connection. */
  async serve(peer: Peer, target: string, responder: Pick<Responder, "respond">): Promise<void> {
    const link = new FrameLink(peer);
    const id = target.slice(target.indexOf("?") + 1);
    if (id !== "") return this.#joinRealCommand(id, link);
    const [first, ...rest] = await link.read();
    const start = first?.kind === "start" ? v.safeParse(START, decodeUtf8(first.bytes)) : undefined;
    if (!start?.success) return peer.end();
    const { program: name, args, commands = [], scope } = start.output;
    // A glob may also fit a shell's line as it was written, which is one of the arguments.
    const lines = commands.length > 1 ? args.filter((word) => word.includes(" ")).map((line) => [line.trim()]) : [];
    const { isToRun } = this.#settings.admit([[name, ...args.slice(1)], ...commands, ...lines]);
    const request = commandHead(start.output, this.#settings.base, isToRun);
    if (start.output.ask !== undefined) {
      const error = await settleStart(request, start.output.ask, fromSender(responder, { scope }), this.#settings);
      await link.send(textFrame("stdout", error));
      await link.send(textFrame("exit", JSON.stringify({ code: 0, signal: null })));
      return peer.end();
    }
    this.#warnOfUnkept(start.output);
    this.#warnOfUnnamed(start.output);
    const program = new CallerChannel(link);
    const arrived = program.partsOf(rest);
    const over = deferred<undefined>();
    const forward = (parts: readonly Part[]): Channel => this.#runReal(link, parts, over.promise);
    const watched: Channel = {
      async read() {
        const parts = await program.read();
        if (peer.ending) over.resolve(undefined);
        return parts;
      },
      write: (parts) => program.write(parts),
    };
    // A stand-in that hands over to a successor waits until that has its call, or the run could end without it.
    if (start.output.background) void link.send(textFrame("start"));
    const call = { request, arrived, program: watched, forward, changesFiles: () => true, sender: { scope } };
    await this.#servers.respond(call, responder);
    over.resolve(undefined);
    peer.end();
  }

  #runReal(caller: FrameLink, parts: readonly Part[], over: Promise<undefined>): Channel {
    const order: RunOrder = { id: randomHex(16), unwiring: this.#settings.unwiring() };
    const linked = deferred<FrameLink | undefined>();
    this.hasRunAny = true;
    this.#awaited.set(order.id, linked);
    void caller.send(textFrame("run", JSON.stringify(order)));
    void over.then(async () => {
      this.#awaited.delete(order.id);
      linked.resolve(undefined);
      (await linked.promise)?.peer.end();
    });
    return realChannel(linked.promise, parts, caller);
  }

  #joinRealCommand(id: string, link: FrameLink): void {
    const linked = this.#awaited.get(id);
    this.#awaited.delete(id);
    if (linked) linked.resolve(link);
    else link.peer.end();
  }

  #warnOfUnnamed({ program, args, because, commands: [[found = ""] = []] = [] }: CommandStart): void {
    if (!because) return;
    const line = shortened(lineOf([program, ...args.slice(1)]), 60);
    const why =
      because === "script"
        ? `a script in it runs ${fileNameOf(found)}`
        : "its input may hold a command that a pattern names";
    this.#settings.onWarning(`${line} is kept whole, because ${why}`);
  }

  #warnOfUnkept({ program, input, unreadInput, descriptors = [], background }: CommandStart): void {
    const warn = (what: string, remedy = ""): void =>
      this.#settings.onWarning(
        `${fileNameOf(program)} ${what}, and what passes there is neither kept nor compared${remedy}`,
      );
    if (input === "terminal") warn("reads from a terminal that the program made for it");
    if (unreadInput && !background && !this.#settings.isRunsInput(unreadInput))
      warn(
        "inherits an input that isn't the run's own",
        "; if it reads that, name the program that started it with --tool",
      );
    if (descriptors.length > 0 && !background) warn("has descriptors beyond the standard three");
  }
}
