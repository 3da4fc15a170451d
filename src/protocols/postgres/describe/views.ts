import { describeCallOutcome } from "../../../match/difference/answer-changes.ts";
import type { Content, Json } from "../../../model/request-view.ts";
import { type ByteCall, bodyPieces, sizeOf } from "../../../model/run.ts";
import { parseJson } from "../../../wire/json.ts";
import type { CallViews, ViewSettings } from "../../protocol.ts";
import { answerMessages, outcomeOf } from "../outcome.ts";
import { readCall } from "../replay/call-index.ts";
import { copiedIn } from "../replay/copy-data.ts";
import { RequestReader } from "../replay/request-reader.ts";
import { sentMessages } from "../request.ts";
import { saidIn } from "./results.ts";
import { LONGEST_COMPARED, RowMixer, uniqueNames } from "./row-mixer.ts";

/** An answer as JSON, so that a change has a path such as `rows[2].status`, which `--ignore` takes too. */
function answerJson(call: ByteCall): Json {
  const lists = new Map<string, Json[]>();
  const add = (name: string, item: Json): void => void (lists.get(name)?.push(item) ?? lists.set(name, [item]));
  let names: readonly string[] = [];
  for (const said of saidIn(answerMessages(call))) {
    if (said.kind === "columns") names = uniqueNames(said.names);
    else if (said.kind === "row")
      add("rows", new Map(said.cells.map((cell, at) => [names[at] ?? `${at + 1}`, cellJson(cell)])));
    else if (said.kind !== "tag" && said.kind !== "setting") add(said.kind, said.text);
  }
  return new Map([["rows", []], ...lists]);
}

function cellJson(cell: string | null): Json {
  return (cell && /^[[{]/.test(cell) ? parseJson(cell) : undefined) ?? cell;
}

export function views(settings: ViewSettings): CallViews<ByteCall> {
  const [reader, { hasher }] = [new RequestReader(settings), settings];
  function contentOf(call: ByteCall): Content {
    if (sizeOf(bodyPieces(call, "response")) <= LONGEST_COMPARED)
      return { kind: "json", value: reader.blanker.json(answerJson(call)) };
    hasher.init();
    for (const said of saidIn(answerMessages(call))) hasher.update(JSON.stringify(said));
    return { kind: "digest", sha256: hasher.digest() };
  }
  return {
    request(call) {
      const asked = readCall(reader, call);
      return reader.view(asked, copiedIn(asked.request, sentMessages(call), reader, hasher)?.text);
    },
    answer(call) {
      const { tag, error } = outcomeOf(call);
      return {
        outcome: describeCallOutcome(call, error ?? tag),
        headers: [],
        content: contentOf(call),
        sent: [],
        received: [],
      };
    },
    mixer: (good, bad) => RowMixer.between(good, bad),
  };
}
