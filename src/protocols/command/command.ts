import type { ByteCallHead } from "../../model/call-head.ts";
import type { ByteCall } from "../../model/run.ts";
import type { Protocol } from "../protocol.ts";
import { description } from "./description.ts";
import { COMMAND_PROTOCOL, programOf } from "./head.ts";
import { CommandRedaction } from "./redaction.ts";
import { answering } from "./replay/answering.ts";
import { commandViews } from "./views.ts";

/** The commands that `--tool` keeps. They come from a stand-in process and not from a connection: see serve/. */
export const command: Protocol<ByteCallHead, ByteCall> = {
  name: COMMAND_PROTOCOL,
  wireFormats: [],
  answering,
  description,
  redaction: (redactor, onUnchecked) => new CommandRedaction(redactor, onUnchecked),
  views: commandViews,
  isSameStep: (recorded, live) =>
    "protocol" in live && live.protocol === COMMAND_PROTOCOL && programOf(live) === programOf(recorded),
};
