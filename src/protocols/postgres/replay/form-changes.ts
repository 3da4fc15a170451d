import { IGNORED } from "../../../match/blanker.ts";
import { replacement } from "../../../match/difference/text-change.ts";
import type { Change } from "../../../model/change.ts";
import type { Json } from "../../../model/request-view.ts";
import type { ByteCall } from "../../../model/run.ts";
import { isBinary } from "../../../wire/postgres/client-messages.ts";
import { SERVER } from "../../../wire/postgres/messages.ts";
import { readColumns } from "../../../wire/postgres/rows.ts";
import { isConvertible } from "../../../wire/postgres/values.ts";
import { answerMessages } from "../outcome.ts";
import { type Request, requestOf } from "../request.ts";

/**
 * What keeps a call from answering a request that reads the same: a parameter of another type, or a column that is
 * wanted in a format which we can't convert it to. `content` is what `--ignore` has left of the request.
 */
export function formChanges(call: ByteCall, live: Request, content: ReadonlyMap<string, Json>): Change[] {
  const recorded = requestOf(call);
  const changes = (live.types ?? []).flatMap((type, index) => {
    const [before, name] = [recorded.types?.[index], `$${index + 1}`];
    // psycopg chooses an integer's type by its size, so an ignored value may change its type.
    const counts =
      type !== 0 && before && type !== before && content.has(name) && !`${content.get(name)}`.includes(IGNORED);
    return counts ? [replacement({ path: `the type of ${name}` }, `OID ${before}`, `OID ${type}`)] : [];
  });
  const [had = [], wanted = []] = [recorded, live].map(({ binding }) => binding?.resultFormats);
  if (had.join() === wanted.join() || !(had.includes(1) || wanted.includes(1))) return changes;
  for (const message of answerMessages(call)) {
    if (message.type === SERVER.dataRow) break;
    for (const [index, column] of readColumns(message).entries()) {
      if (column.isBinary === isBinary(wanted, index) || isConvertible(column.type)) continue;
      const [before, after] = column.isBinary ? ["binary", "text"] : ["text", "binary"];
      changes.push(replacement({ path: `the format of the column ${column.name}` }, before, after));
    }
  }
  return changes;
}
