import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Exchange } from "../../../model/exchange.ts";
import { requestLine } from "../../../model/report.ts";
import type { ByteCall } from "../../../model/run.ts";
import { AUTH, authMessage } from "../../../wire/postgres/authentication.ts";
import { cString, int16, int32, message } from "../../../wire/postgres/fields.ts";
import { bytesOfAll, SERVER } from "../../../wire/postgres/messages.ts";
import { descriptionMessage, NO_DATA, parameterTypesMessage } from "../../../wire/postgres/rows.ts";
import { TYPE } from "../../../wire/postgres/scalar-types.ts";
import { readyMessage } from "../../../wire/postgres/server-messages.ts";
import type { Answering } from "../../answering.ts";
import { lazyFinder } from "../../lazy-finder.ts";
import { ProgramInput } from "../../program-input.ts";
import { callName, kindOf } from "../head.ts";
import { startUpAlpn } from "../opening/start-up-calls.ts";
import { answerOf, refusalOf } from "../refusal.ts";
import { arrivedRequest, statementsIn } from "../request.ts";
import { givenAnswer, tagFor } from "./given-answer.ts";
import { whatServerLacks } from "./unseen-writes.ts";

/** What clients can't do without. */
const USUAL_SETTINGS = {
  server_version: "16.0",
  client_encoding: "UTF8",
  DateStyle: "ISO, MDY",
  integer_datetimes: "on",
};

/** Every statement succeeds, and finds no rows. */
async function answerHarmlessly({ request: head, arrived, program }: Exchange<ByteCallHead>): Promise<void> {
  const [kind, input] = [kindOf(head), new ProgramInput(program, [])];
  if (kind === "start-up") {
    const settings = Object.entries(USUAL_SETTINGS).map((setting) =>
      message(SERVER.parameterStatus, ...setting.map(cString)),
    );
    return program.write(
      answerOf(authMessage(AUTH.ok), ...settings, message(SERVER.backendKey, int32(1), int32(0)), readyMessage("I")),
    );
  }
  if (kind === "notifications") return input.drain();
  const request = arrivedRequest(arrived);
  const statements = statementsIn(request);
  const count = Math.max(0, ...(statements[0]?.text.match(/\$\d{1,4}\b/g) ?? []).map((name) => Number(name.slice(1))));
  const types = parameterTypesMessage(Array.from({ length: count }, (_, index) => request.types?.[index] || TYPE.text));
  const columns = statements[0]?.command === "SELECT" ? descriptionMessage([]) : NO_DATA;
  if (kind !== "statement") return program.write(answerOf(types, columns));
  if (statements.some(({ copy }) => copy?.isFromProgram)) {
    await program.write([{ kind: "data", bytes: bytesOfAll([message(SERVER.copyIn, Uint8Array.of(0), int16(0))]) }]);
    while ((await input.next())?.kind === "data");
  }
  return program.write(answerOf(types, columns, statements.length > 0 ? tagFor(head, 0) : message(SERVER.emptyQuery)));
}

const refusal: Answering<ByteCallHead, ByteCall>["refusal"] = (head, why) =>
  refusalOf(why, kindOf(head) === "start-up" ? "FATAL" : "ERROR");

export const answering: Answering<ByteCallHead, ByteCall> = {
  finder: (calls, settings) =>
    lazyFinder(calls, settings, async () => (await import("./finder.ts")).finder(calls, settings)),
  refusal,
  interruption: refusal,
  givenAnswer,
  answerHarmlessly,
  alpnOf: startUpAlpn,
  label: (head) => requestLine(callName(head)),
  credentialPlaces: () => [],
  whatServerLacks,
};
