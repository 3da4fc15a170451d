// The replies that come from us, and neither from a server nor from a recording.
import { isList } from "../../../match/difference/spelling.ts";
import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8 } from "../../../model/bytes.ts";
import type { GivenAnswer, Part } from "../../../model/exchange.ts";
import { type Json, JsonNumber } from "../../../model/request-view.ts";
import { parseJson } from "../../../wire/json.ts";
import { RespScanner } from "../../../wire/redis/scanner.ts";
import { encodeBlob, encodeError } from "../../../wire/redis/values.ts";
import { isRoutineCommand, subscriptionOf } from "../command-table.ts";
import type { Facts } from "../head.ts";
import { ifReadable } from "../recorded.ts";

const OK = "+OK\r\n";
/** Their replies are stored values, which a client expects as strings even where they look like numbers or JSON. */
const GIVES_STORED_VALUE = /GET|POP|MOVE$|INDEX$|FLOAT$/;

export function replyParts(text: string): Part[] {
  return [{ kind: "data", bytes: encodeLatin1(text) }, { kind: "end" }];
}

/** Clients raise a plain `ERR`, and don't retry it. */
export function refusal(why: string): Part[] {
  return replyParts(encodeError(`ERR codeinstances: ${bytesOf(why)}`));
}

/** The reply to a routine command that any server would give. */
export function usualReply({ command, reply }: Facts, words: readonly string[]): string | undefined {
  if (command === "PING" && words.length <= 2) {
    if (reply === "subscriber") return `*2\r\n${encodeBlob("pong")}${encodeBlob(words[1] ?? "")}`;
    return words[1] === undefined ? "+PONG\r\n" : encodeBlob(words[1]);
  }
  return /^(?:QUIT|CLIENT SETINFO|CLIENT SETNAME)$/.test(command) ? OK : undefined;
}

/** Lets a handshake that isn't in the recording through, so that the first command after it gets the error. */
export function handshakeReply(facts: Facts, commands: readonly (readonly string[])[]): Part[] | undefined {
  const { command, isQueued } = facts;
  const isHandshake =
    /^(?:AUTH|HELLO|SELECT|INFO|READONLY|CLIENT .*)$/.test(command) &&
    isRoutineCommand(command, () => commands[0] ?? []);
  return isHandshake && !isQueued ? replyParts(harmlessReply(facts, commands)) : undefined;
}

/** For a server that is ignored. It takes every write, and holds nothing. */
export function harmlessReply(facts: Facts, commands: readonly (readonly string[])[]): string {
  const { command, isQueued, resp } = facts;
  const words = commands.at(-1) ?? [];
  if (isQueued) return "+QUEUED\r\n";
  if (command === "EXEC") {
    const queued = commands.slice(commands.findIndex(([name]) => name?.toUpperCase() === "MULTI") + 1, -1);
    const replies = queued.map((one) => harmlessReply({ ...facts, command: one[0]?.toUpperCase() ?? "" }, [one]));
    return `*${replies.length}\r\n${replies.join("")}`;
  }
  if (subscriptionOf(command)) {
    const confirm = (channel: string, index: number): string =>
      `${resp === "3" ? ">" : "*"}3\r\n${encodeBlob(command.toLowerCase())}${encodeBlob(channel)}:${subscriptionOf(command)?.adds ? index + 1 : 0}\r\n`;
    return ((words.length > 1 ? words : commands[0])?.slice(1) ?? []).map(confirm).join("") || confirm("", 0);
  }
  if (command === "HELLO")
    return `${words[1] === "3" ? "%2" : "*4"}\r\n${["server", "redis", "proto"].map((word) => encodeBlob(word)).join("")}:${words[1] === "3" ? 3 : 2}\r\n`;
  if (command === "INFO") return encodeBlob("loading:0\r\n");
  if (/^(?:AUTH|SELECT|READONLY|MULTI|DISCARD|(?:UN)?WATCH|H?MSET|P?SETEX|SET|LTRIM|CLIENT .*)$/.test(command))
    return OK;
  if (/RANGE|MEMBERS$|GETALL$|KEYS$|VALS$/.test(command))
    return `${resp === "3" && command === "HGETALL" ? "%" : "*"}0\r\n`;
  if (command === "XADD") return encodeBlob("0-1");
  return usualReply(facts, words) ?? (GIVES_STORED_VALUE.test(command) ? nullIn(resp) : ":0\r\n");
}

/** The user's made-up answer. Its body may be RESP, a JSON list, an integer or any other text. */
export function givenReply({ command, resp }: Facts, answer: GivenAnswer): Part[] {
  if ("error" in answer) return [{ kind: "failure", reason: "reset", message: answer.error }];
  const body = decodeLatin1(answer.body);
  if (answer.status >= 400) return replyParts(encodeError(/^[A-Z]{2,}(?: |$)/.test(body) ? body : `ERR ${body}`));
  if (ifReadable(() => new RespScanner().scan(body, 0)) === body.length) return replyParts(body);
  if (body === "") return replyParts(nullIn(resp));
  const isStored = GIVES_STORED_VALUE.test(command) && !/^(?:MGET|HMGET|HGETALL|B\w+POP\w*)$/.test(command);
  const json = isStored ? undefined : parseJson(decodeUtf8(answer.body));
  if (json === undefined) return replyParts(body === "OK" && !isStored ? OK : encodeBlob(body));
  return replyParts(encodeJson(json, resp));
}

function encodeJson(value: Json, resp: string): string {
  if (value === null) return nullIn(resp);
  if (value instanceof JsonNumber)
    return /^-?\d{1,18}$/.test(value.text) ? `:${value.text}\r\n` : encodeBlob(value.text);
  if (typeof value !== "object") return encodeBlob(bytesOf(String(value)));
  const items = isList(value) ? value : [...value].flat();
  const head = isList(value) || resp !== "3" ? `*${items.length}` : `%${items.length / 2}`;
  return `${head}\r\n${items.map((item) => encodeJson(item, resp)).join("")}`;
}

function nullIn(resp: string): string {
  return resp === "3" ? "_\r\n" : "$-1\r\n";
}

function bytesOf(text: string): string {
  return decodeLatin1(encodeUtf8(text));
}
