// What `record` does with a file once it is kept: `--sign`, and then `--push`.
import { optional } from "../api/options/option.ts";
import { optionTable } from "../api/options/shared.ts";
import { PATH } from "../api/options/types.ts";
import type { PushQueue } from "../api/push-queue.ts";
import { messageOf, OptionError, wrongText } from "../model/errors.ts";
import { folderOf } from "../model/paths.ts";
import { quoted } from "../model/printable.ts";
import { isS3Address } from "../model/store-address.ts";
import { counted } from "../model/wording.ts";
import type { Arguments } from "./arguments.ts";
import type { Context } from "./command.ts";
import { stoppingOnSignal } from "./stop-on-signal.ts";

export const PUSHING_OPTIONS = optionTable(
  { push: optional(PATH, { "--push <ADDRESS>": "Send each run to this store as it ends" }) },
  "encryptTo",
);

/** Neither method fails: by now the run is kept, and the exit status belongs to its program. */
export interface HandOn {
  add(file: string, id: string | undefined): void;
  finish(): Promise<void>;
}

type SignRecording = (file: string, id: string | undefined) => Promise<void>;

/** Throws for a key or an address that is no good, so call it before the program starts. */
export async function prepareHandingOn(args: Arguments, context: Context): Promise<HandOn> {
  const [sign, queue] = [await prepareSigning(args, context), await preparePushing(args, context)];
  let signing = Promise.resolve();
  return {
    add(file, id): void {
      signing = signing.then(() => sign?.(file, id)).then(() => queue?.add(file));
    },
    async finish(): Promise<void> {
      await signing;
      if (queue) await finishPushing(queue, args, context);
    },
  };
}

async function preparePushing(args: Arguments, { print }: Context): Promise<PushQueue | undefined> {
  const { push, encryptTo = [] } = args.options(PUSHING_OPTIONS);
  if (push !== undefined)
    return (await import("../api/push-queue.ts")).PushQueue.open(String(push), encryptTo, print.warning);
  // A project file may name recipients for every push, but on the command line they promise what wouldn't happen.
  if (args.typed("encrypt-to"))
    throw new OptionError("encryptTo", "needs --push: the file on this machine isn't encrypted");
  return undefined;
}

async function finishPushing(queue: PushQueue, args: Arguments, { terminal, print }: Context): Promise<void> {
  // A signal ends only the wait: the exit status is still the program's.
  const { value: tally } = await stoppingOnSignal(terminal, (stop) => queue.finish(stop));
  const { pushed, last, waiting, cause } = tally;
  if (last && !args.has("quiet"))
    print.message(args.has("split") ? `pushed ${counted(pushed, "run")}` : `pushed to ${last.address}`);
  if (waiting.length === 0) return;
  const [[only = ""], address] = [waiting, args.text("push") ?? ""];
  const recipients = args.list("encrypt-to").flatMap((key) => ["--encrypt-to", key]);
  const command = [
    "codeinstances",
    "push",
    waiting.length > 1 ? folderOf(only) : only,
    // Only an S3 address is sure to be taken for the store, and not for one more folder of runs.
    ...(isS3Address(address) ? [address] : ["--store", address]),
    ...recipients,
  ];
  print.warning(`${waiting.length > 1 ? `${waiting.length} runs weren't` : `${only} wasn't`} pushed: ${cause}`);
  print.message(`to push later: ${command.map(quoted).join(" ")}`);
}

async function prepareSigning(args: Arguments, { terminal, print }: Context): Promise<SignRecording | undefined> {
  const key = args.text("sign");
  if (key === undefined) return undefined;
  if (key === "") throw wrongText("sign", "a key's file", key);
  const { prepareToSign } = await import("../api/sign.ts");
  const sign = await prepareToSign({ key, interactive: terminal.stdinIsTerminal });
  return async (file, id) => {
    if (id === undefined) return print.warning(`${file} isn't signed, because it is unfinished`);
    try {
      const fingerprint = await sign(file, id);
      if (!args.has("quiet") && !args.has("split")) print.message(`signed ${file} with the key ${fingerprint}`);
    } catch (error) {
      print.warning(`${file} isn't signed: ${messageOf(error)}`);
    }
  };
}
