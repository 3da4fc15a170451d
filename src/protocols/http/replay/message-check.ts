import { contentChanges } from "../../../match/difference/content-changes.ts";
import { isRpc, withNumberingRule } from "../../../match/difference/rpc-numbering.ts";
import { commonPrefixLength, concatBytes, decodeUtf8, encodeUtf8, equalBytes } from "../../../model/bytes.ts";
import type { Change } from "../../../model/change.ts";
import { firstChanges } from "../../../model/change.ts";
import type { Part } from "../../../model/exchange.ts";
import { holdsPlaceholder } from "../../../model/placeholders.ts";
import type { DivergenceFacts } from "../../../model/report.ts";
import type { Content } from "../../../model/request-view.ts";
import type { HttpCall } from "../../../model/run.ts";
import { closeStatus, type Message } from "../../../model/websocket.ts";
import { httpCallName } from "../description.ts";
import type { RequestReader } from "../match/request-reader.ts";

const CONTEXT_BYTES = 60;
const POLICY_VIOLATION = Uint8Array.of(0x03, 0xf0);
const LONGEST_CLOSE_REASON = 123;

/** Compares the program's nth WebSocket message with the recording's. Undefined stands for none. */
export function checkMessage(
  call: HttpCall,
  number: number,
  recorded: Message | undefined,
  actual: Message | undefined,
  reader: RequestReader,
): DivergenceFacts | undefined {
  // Whether a closing handshake gets out before a program exits is a matter of timing.
  if ((recorded?.type ?? "close") === "close" && (actual?.type ?? "close") === "close" && !(recorded && actual))
    return undefined;
  if (recorded && actual && recorded.type === actual.type && equalBytes(recorded.bytes, actual.bytes)) return undefined;
  const at = recorded && actual ? commonPrefixLength(recorded.bytes, actual.bytes) : 0;
  return {
    kind: "changed-message",
    call: httpCallName(call),
    number,
    recorded: excerpt(recorded, at),
    actual: excerpt(actual, at),
    changes: recorded && actual && changesBetween(recorded, actual, reader),
  };
}

/** Ends a WebSocket in a way that shows the program why. */
export function closingParts(why: string): Part[] {
  const reason = encodeUtf8(`codeinstances: ${why}`.replace(/[^ -~]/g, "?").slice(0, LONGEST_CLOSE_REASON));
  return [{ kind: "message", type: "close", bytes: concatBytes([POLICY_VIOLATION, reason]) }, { kind: "end" }];
}

function changesBetween(recorded: Message, actual: Message, reader: RequestReader): Change[] {
  if (recorded.type !== actual.type || recorded.type === "close") return [];
  const read = ({ bytes }: Message): Content => reader.read(bytes, []);
  const before = read(recorded);
  const changes = firstChanges(contentChanges(before, read(actual)));
  // Where the recording has a placeholder, the program's message has the credential itself.
  return (isRpc(before) ? changes.map(withNumberingRule) : changes).filter(
    ({ excerpts }) => !excerpts.flat().some(({ kind, text }) => kind === "removed" && holdsPlaceholder(text)),
  );
}

function excerpt(message: Message | undefined, at: number): string | null {
  if (!message) return null;
  const { type, bytes } = message;
  if (type === "close") return `(close ${Object.values(closeStatus(bytes)).join(" ").trim()})`;
  if (type !== "text") return `(${bytes.length} bytes of binary)`;
  const [start, end] = [Math.max(0, at - CONTEXT_BYTES), at + CONTEXT_BYTES];
  return `${start > 0 ? "…" : ""}${decodeUtf8(bytes.subarray(start, end))}${end < bytes.length ? "…" : ""}`;
}
