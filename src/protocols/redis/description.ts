import { encodeLatin1, encodeUtf8 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { RequestName } from "../../model/report.ts";
import type { ByteCall } from "../../model/run.ts";
import { counted, shortened } from "../../model/wording.ts";
import { byteText } from "../../redact/rule.ts";
import { parseValues, type Value } from "../../wire/redis/values.ts";
import type { CallResult, Description, Excerpt } from "../protocol.ts";
import { commandName, firstArgument, firstKey, isMeantToRepeat, subscriptionOf } from "./command-table.ts";
import { factsOf, REDIS, serverUrl } from "./head.ts";
import {
  commandsIn,
  errorCodeOf,
  ifReadable,
  isLongerThan,
  isRoutine,
  ownWords,
  replyOf,
  START_BYTES,
  startOf,
  writesOf,
} from "./recorded.ts";
import { contentOf, readable, spellCommand, spellValue, spellWord } from "./spelling.ts";

const LONGEST_KEY = 120;
const LONGEST_STATUS = 24;

export const description: Description<ByteCall> = {
  name: (call) => nameOf(call.request, ownWords(call)),
  result,
  version: ({ request }) => factsOf(request).resp,
  firstLine(call, side) {
    const { command, database, resp } = factsOf(call.request);
    return side === "request" ? `${command} in database ${database}, RESP${resp}` : String(result(call)?.status ?? "");
  },
  decoder: (_, side) => (side === "request" ? decodeCommands : decodeReplies),
  isWrite: (call) => [...writesOf(call)].some((words) => !isMeantToRepeat(commandName(words))),
  isRoutine,
  excerpts,
  spanAttributes(call) {
    const { command, database } = factsOf(call.request);
    const isExec = command === "EXEC" && !isLongerThan(call, "request", START_BYTES);
    const commands = isExec ? commandsIn(startOf(call, "request")).map(commandName) : [];
    const queued = commands.length - commands.indexOf("MULTI") - 2;
    return {
      "db.system.name": REDIS,
      "db.namespace": database,
      "db.operation.name": command,
      "db.operation.batch.size": queued > 1 ? queued : undefined,
      "db.query.text": queryText(ownWords(call)),
      "db.response.status_code": errorCodeOf(replyOf(call)),
    };
  },
};

/** Such as `GET` and `redis://cache:6379/0/user:7`. The words must hold no credential. */
export function nameOf(head: ByteCallHead, words: readonly string[]): RequestName {
  const { command, database } = factsOf(head);
  const key = firstKey(words);
  const path =
    key === undefined
      ? ""
      : `/${shortened(spellWord(key.slice(0, 4 * LONGEST_KEY), key.length > 4 * LONGEST_KEY), LONGEST_KEY)}`;
  return { method: command, url: `${serverUrl(head)}/${database}${path}` };
}

function result(call: ByteCall): CallResult | undefined {
  const reply = replyOf(call, 256);
  if (!reply)
    return factsOf(call.request).reply === "none" && !call.failure ? { status: "no reply", isError: false } : undefined;
  const code = errorCodeOf(reply);
  const { command, isQueued } = factsOf(call.request);
  if (!code && !isQueued && subscriptionOf(command)) return { status: "confirmed", isError: false };
  // Clients send a script's hash first, and load the script on this answer.
  return { status: code ?? statusOf(reply), isError: code !== undefined && code !== "NOSCRIPT" };
}

function statusOf(reply: Value): string {
  const { type, items, size } = reply;
  if (items) return type === "%" ? counted((size ?? 0) / 2, "field") : counted(size ?? 0, "item");
  return "$=".includes(type) ? "string" : shortened(spellValue(reply), LONGEST_STATUS);
}

/** Only what the heading doesn't say already. */
function excerpts(call: ByteCall): Excerpt[] {
  const { command } = factsOf(call.request);
  const [isCut, commands] = [isLongerThan(call, "request", START_BYTES), commandsIn(startOf(call, "request"))];
  const [words = []] = commands;
  const isInHeading =
    commands.length === 1 && words.length <= firstArgument(command) + Number(firstKey(words) !== undefined);
  const asked = commands.map((one, index) => spellCommand(one, isCut && index === commands.length - 1)).join("\n");
  const values = ifReadable(() => parseValues(startOf(call, "response"))) ?? [];
  const reply = values.map((value) => (values.length === 1 ? spellLoneValue(value) : spellInOneLine(value))).join("\n");
  return [
    ...(isInHeading ? [] : [["command", asked + (isCut ? "…" : "")] as const]),
    ...(reply === "" || reply === result(call)?.status
      ? []
      : [["reply", reply + (isLongerThan(call, "response", START_BYTES) ? "…" : "")] as const]),
  ];
}

function spellLoneValue(value: Value): string {
  return (value.type === "$" && readable(value.text)) || spellValue(value);
}

/** A subscription's messages are short lists, and there may be many. */
function spellInOneLine(value: Value): string {
  return (
    value.items?.map((item) => (item.type === "$" ? spellWord(item.text) : spellInOneLine(item))).join(" ") ??
    spellValue(value)
  );
}

/** By OpenTelemetry's conventions, the text of a query has no values in it. */
function queryText(words: readonly string[]): string {
  const [name, key] = [commandName(words), firstKey(words)];
  const rest = words
    .slice(firstArgument(name))
    .map((word, index, all) => (word === key && all.indexOf(word) === index ? spellWord(word) : "?"));
  return [name, ...rest].join(" ");
}

function decodeCommands(bytes: Uint8Array): Uint8Array {
  const commands = commandsIn(byteText(bytes));
  return commands.length === 0 ? bytes : encodeUtf8(commands.map((words) => spellCommand(words)).join("\n"));
}

/** A lone string is given as it is, so that it can be piped to whatever reads it. */
function decodeReplies(bytes: Uint8Array): Uint8Array {
  const values = ifReadable(() => parseValues(byteText(bytes)));
  if (!values) return bytes;
  const [first] = values;
  if (first && values.length === 1 && "$=".includes(first.type)) return encodeLatin1(contentOf(first));
  return encodeUtf8(values.map(values.length === 1 ? spellValue : spellInOneLine).join("\n"));
}
