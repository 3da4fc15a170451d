import { relative } from "pathe";
import type { Blanker } from "../../match/blanker.ts";
import { isList, isObject } from "../../match/difference/spelling.ts";
import { fillPlaceholders } from "../../match/fill-placeholders.ts";
import { readContent } from "../../match/read-content.ts";
import { decodeUtf8, encodeUtf8 } from "../../model/bytes.ts";
import type { ByteCallHead } from "../../model/call-head.ts";
import type { Content, Json, RequestView } from "../../model/request-view.ts";
import type { ByteCall } from "../../model/run.ts";
import type { Sanitizer } from "../../model/sanitizer.ts";
import type { RpcLine } from "../../wire/json-rpc-lines.ts";
import { factOf } from "../command/head.ts";
import { CommandReader } from "../command/reading.ts";
import { askedIn, isQuestion, operationOf } from "./mcp-call.ts";
import { CANCELLED, methodOf, replacedAt } from "./messages.ts";

const SUBSCRIPTION = "io.modelcontextprotocol/subscriptionId";
const IDS = [
  ["id"],
  ["params", "_meta", "progressToken"],
  ["params", "progressToken"],
  ["params", "_meta", SUBSCRIPTION],
  ["result", "_meta", SUBSCRIPTION],
];
/** OpenTelemetry's context, which over HTTP is in headers. It is new in each run. */
const TRACING = ["traceparent", "tracestate", "baggage"].map((key) => ["params", "_meta", key]);

/** An id's place stays, because it tells a request from a notification, and says whether progress is wanted. */
export function withoutIds(value: Json): Json {
  if (isList(value)) return value.map(withoutIds);
  const ids = isObject(value) && methodOf(value) === CANCELLED ? [...IDS, ["params", "requestId"]] : IDS;
  const unnumbered = ids.reduce<Json>((message, path) => replacedAt(message, path, null), value);
  return TRACING.reduce((message, path) => replacedAt(message, path, undefined), unnumbered);
}

/**
 * The command gave no answer in JSON-RPC, as when `jq` or `cat` is fed a request. What it did may depend on the id, which
 * we couldn't change there, so such a request matches only with its own.
 */
export function needsItsIds({ failure }: ByteCall): boolean {
  return failure?.reason === "protocol";
}

/** Reads lines for what they mean. Recorded and live ones go through the same steps. */
export class McpReader {
  readonly #blanker: Blanker;
  readonly #commands: CommandReader;

  /** `heads` say which folders the runs that are compared started in. */
  constructor(heads: readonly ByteCallHead[], blanker: Blanker, sanitizer?: Sanitizer) {
    this.#blanker = blanker;
    this.#commands = new CommandReader(heads, blanker, sanitizer);
  }

  call(call: ByteCall): RequestView {
    return this.requestLike(call, call.request, askedIn(call));
  }

  /** A live request, with a pattern's placeholder wherever `recorded` has one. */
  requestLike(recorded: ByteCall | undefined, head: ByteCallHead, line: RpcLine): RequestView {
    const like = recorded && recorded.request !== head ? askedIn(recorded).bytes : undefined;
    const content = this.content(line.bytes, like, recorded && needsItsIds(recorded));
    const conditions = isQuestion(head) ? [["asked by", "server"] as const] : [];
    return {
      method: operationOf(line),
      location: this.location(head, recorded?.request),
      query: [],
      conditions,
      content,
    };
  }

  /** Which server it is: its command line, and its folder unless that is where `recorded` was. */
  location(head: ByteCallHead, recorded = head): string {
    const fromBase = (one: ByteCallHead): string => relative(factOf(one, "base"), factOf(one, "folder"));
    const spelled = (one: ByteCallHead, place: ByteCallHead): Uint8Array => {
      const [command, folder] = [this.#commands.head(one).get("command"), this.#commands.head(place).get("folder")];
      return encodeUtf8(`${command ?? ""} in ${folder ?? "any folder"}`);
    };
    const place = fromBase(head) === fromBase(recorded) ? recorded : head;
    return decodeUtf8(fillPlaceholders(spelled(recorded, recorded), spelled(head, place)));
  }

  content(bytes: Uint8Array, recorded?: Uint8Array, keepsIds = false): Content {
    const plain = recorded ? fillPlaceholders(this.plain(recorded), this.plain(bytes)) : this.plain(bytes);
    const content = readContent(plain, "application/json", this.#blanker);
    return content.kind === "json" && !keepsIds ? { kind: "json", value: withoutIds(content.value) } : content;
  }

  /** Without credentials and the run's folder. */
  plain(bytes: Uint8Array): Uint8Array {
    return this.#commands.comparable(bytes);
  }
}
