import { encodeLatin1 } from "../../../model/bytes.ts";
import { encodeCommand } from "../../../wire/redis/values.ts";
import { Mailbox } from "../../mailbox.ts";
import { commandName, subscriptionOf } from "../command-table.ts";

/** One command on its way through a connection. */
export class Command {
  readonly name: string;
  /** Byte text. Of a command that is too large to hold, only the first. */
  readonly words: readonly string[];
  /** Undefined for a command that is too large to hold. */
  readonly bytes: Uint8Array | undefined;
  /** The rest of a large command, or the news that the program has left. */
  readonly fromProgram = new Mailbox();
  readonly fromServer = new Mailbox();
  /** `everything` stands for the rest of a connection that no longer carries calls. */
  expects: "reply" | "nothing" | "everything" = "reply";
  isQueued = false;
  /** `answered` means without the server: by a recording, by the user, or with a refusal. */
  route: "undecided" | "live" | "answered" = "undecided";
  /** The reply was an error, or the null of a transaction that didn't run. */
  hasFailed = false;
  /** The commands before it that its reply depends on, such as the transaction that an `EXEC` runs. */
  context: readonly Command[] = [];
  /** Takes back what the connection's state has assumed of the command. */
  undo: (() => void) | undefined;

  constructor(words: readonly string[], bytes: Uint8Array | undefined) {
    this.name = commandName(words);
    this.words = words;
    this.bytes = bytes;
  }

  static of(...words: string[]): Command {
    return new Command(words, encodeLatin1(encodeCommand(words)));
  }

  /** Whether the server goes on sending after its reply, in which case the call goes on too. */
  get listens(): boolean {
    if (this.isQueued || this.expects !== "reply") return false;
    if (this.name === "CLIENT TRACKING") return this.words[2]?.toUpperCase() === "ON";
    return this.name === "MONITOR" || subscriptionOf(this.name)?.adds === true;
  }
}
