import type { ByteCallHead } from "../../model/call-head.ts";
import type { ByteCall } from "../../model/run.ts";
import type { Protocol } from "../protocol.ts";
import { description } from "./describe/description.ts";
import { views } from "./describe/views.ts";
import { callName, isRoutineHead, POSTGRES } from "./head.ts";
import { PostgresRedaction } from "./redact/call-redaction.ts";
import { answering } from "./replay/answering.ts";
import { wireFormat } from "./wire-format.ts";

const stepOf = (head: ByteCallHead): string => JSON.stringify([head.protocol, callName(head), isRoutineHead(head)]);

/** Version 3 of PostgreSQL's protocol. A call is a statement with its parameters. */
export const postgres: Protocol<ByteCallHead, ByteCall> = {
  name: POSTGRES,
  wireFormats: [wireFormat],
  answering,
  description,
  redaction: (redactor, onUnchecked) => new PostgresRedaction(redactor, onUnchecked),
  views,
  isSameStep: (recorded, live) => "protocol" in live && stepOf(recorded) === stepOf(live),
};
