import { UseOrder } from "../../../match/use-order.ts";
import type { ByteCall } from "../../../model/run.ts";
import { shortened } from "../../../model/wording.ts";
import { commandName, firstKey, mayWrite } from "../command-table.ts";
import { factsOf } from "../head.ts";
import type { Question } from "../question.ts";
import { spellWord } from "../spelling.ts";

/** Notes a write and another command on its key that have changed places. */
export class KeyOrder {
  readonly #order: UseOrder;

  constructor(onNote: (note: string) => void) {
    this.#order = new UseOrder(onNote);
  }

  take(call: ByteCall, { commands }: Question): void {
    const { database, isQueued } = factsOf(call.request);
    // A queued command runs with its transaction's `EXEC`, whose question holds it again.
    for (const words of isQueued ? [] : commands) {
      const key = firstKey(words);
      if (key === undefined || commandName(words) === "WATCH") continue;
      const [id, isWrite] = [`${call.request.endpoint} ${database} ${key}`, mayWrite(commandName(words))];
      this.#order.take(call, id, isWrite, () => `the key ${shortened(spellWord(key), 60)}`);
    }
  }
}
