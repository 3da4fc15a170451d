import { decodeLatin1 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { ByteCall } from "../../model/run.ts";
import { OPENING_BYTES, opensWithCommand } from "../../wire/redis/commands.ts";
import type { Protocol } from "../protocol.ts";
import type { WireFormat } from "../wire-format.ts";
import { description } from "./description.ts";
import { factsOf, REDIS } from "./head.ts";
import { RedisRedaction } from "./redact/redaction.ts";
import { answering } from "./replay/answering.ts";
import { RedisViews } from "./views.ts";

/** Inline commands, such as `PING` on a line by itself, can't be told from other protocols. No client library sends them. */
const resp: WireFormat = {
  name: "resp",
  recognizes: (bytes) => opensWithCommand(decodeLatin1(bytes.subarray(0, OPENING_BYTES))),
  async serve(program, route, serving): Promise<void> {
    const { Connection } = await import("./serve/connection.ts");
    await new Connection(program, route, serving).serve();
  },
};

/** Redis, and the servers that speak its protocol. A call is one command. */
export const redis: Protocol<ByteCallHead, ByteCall> = {
  name: REDIS,
  wireFormats: [resp],
  answering,
  description,
  redaction: (redactor, onUnchecked) => new RedisRedaction(redactor, onUnchecked),
  views: (settings) => new RedisViews(settings),
  isSameStep: (recorded, live) =>
    "protocol" in live &&
    live.protocol === REDIS &&
    recorded.endpoint === live.endpoint &&
    factsOf(recorded).command === factsOf(live).command,
};
