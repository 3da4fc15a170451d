import type { Part } from "../../model/exchange.ts";
import { bytesOfAll, type Message } from "../../wire/postgres/messages.ts";
import { errorMessage } from "../../wire/postgres/server-messages.ts";

/** `feature_not_supported` would make some drivers prepare again, and a connection's class would make pools retry. */
const INTERNAL_ERROR = "XX000";

/** A whole answer. */
export function answerOf(...messages: Message[]): Part[] {
  return [{ kind: "data", bytes: bytesOfAll(messages) }, { kind: "end" }];
}

type Severity = "ERROR" | "FATAL";

/** An SQL error that carries our message. After a `FATAL` one, the connection closes. */
export function refusalMessage(why: string, severity: Severity = "ERROR"): Message {
  return errorMessage({ severity, code: INTERNAL_ERROR, text: `codeinstances: ${why}` });
}

export function refusalOf(why: string, severity?: Severity): Part[] {
  return answerOf(refusalMessage(why, severity));
}
