import { encodeUtf8 } from "../../../model/bytes.ts";
import type { Part } from "../../../model/exchange.ts";
import { message } from "../../../wire/postgres/fields.ts";
import { type Message, SERVER } from "../../../wire/postgres/messages.ts";
import { completionMessage, descriptionMessage, NO_DATA, rowMessage } from "../../../wire/postgres/rows.ts";
import { TYPE } from "../../../wire/postgres/scalar-types.ts";
import { errorMessage } from "../../../wire/postgres/server-messages.ts";
import { headerText, isRoutineHead, kindOf } from "../head.ts";
import { answerOf } from "../refusal.ts";
import { PING, sqlOf, statementsIn } from "../request.ts";
import type { Statement } from "../sql/statements.ts";
import type { Asked } from "./request-reader.ts";

const ONE = [
  descriptionMessage([{ name: "?column?", type: TYPE.int4, isBinary: false }]),
  rowMessage([encodeUtf8("1")]),
  completionMessage("SELECT 1"),
];
const IN_FAILED_TRANSACTION = errorMessage({
  severity: "ERROR",
  code: "25P02",
  text: "codeinstances: an earlier statement of this transaction isn't in the recording",
});

function tagOf({ action, command }: Statement): string | undefined {
  if (action.kind === "begin") return command === "START" ? "START TRANSACTION" : "BEGIN";
  if (action.kind === "commit" || action.kind === "rollback")
    return command === "PREPARE" ? undefined : action.kind.toUpperCase();
  if (action.kind === "deallocate") return action.name === undefined ? "DEALLOCATE ALL" : "DEALLOCATE";
  return command === "SAVEPOINT" || command === "RELEASE" ? command : undefined;
}

/**
 * For the routine calls that any server answers alike. A pool may make them on replay although it never did while
 * recording, as when it first uses a connection again.
 */
export function madeUpAnswer({ head, request }: Asked): Part[] | undefined {
  const kind = kindOf(head);
  if (kind === "statement" && sqlOf(request) === PING && !headerText(head, "begin")) return answerOf(...ONE);
  if (!isRoutineHead(head)) return undefined;
  if (kind !== "statement" && !request.describes) return answerOf();
  const tags = statementsIn(request).map(tagOf);
  if (tags.includes(undefined)) return undefined;
  if (kind === "prepare") return answerOf(NO_DATA);
  const completions: Message[] = tags.map((tag = "") => completionMessage(tag));
  return answerOf(NO_DATA, ...(tags.length > 0 ? completions : [message(SERVER.emptyQuery)]));
}

/**
 * A miss is an error, which fails its transaction. What the program then does in that transaction is answered as a
 * server would, so that its own report of the miss isn't lost behind a ROLLBACK that fails too.
 */
export function answerAfterMiss({ request }: Asked): Part[] {
  const [first, ...others] = statementsIn(request);
  const isWayOut =
    others.length === 0 && ["commit", "rollback", "back-to-savepoint"].includes(first?.action.kind ?? "");
  return isWayOut ? answerOf(NO_DATA, completionMessage("ROLLBACK")) : answerOf(IN_FAILED_TRANSACTION);
}
