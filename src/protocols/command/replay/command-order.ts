import { endedBefore, SwapNotes } from "../../../match/use-order.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { FinderSettings } from "../../answering.ts";
import { factOf } from "../head.ts";

/** A command that moves far passes its new neighbours too, so it is enough to compare it with these. */
const RECENT_COMMANDS = 64;

interface Started {
  readonly call: ByteCall;
  readonly live: ByteCallHead;
}

/**
 * Notes commands in one folder that have changed places. Stand-ins that start together, as those of a pipeline do, reach
 * us in any order. So where one process has started both commands, its own count says which was first.
 */
export class CommandOrder {
  readonly #notes: SwapNotes;
  readonly #onReordered: FinderSettings["onReordered"];
  readonly #recent = new Map<string, Started[]>();

  constructor({ onNote, onReordered }: FinderSettings) {
    this.#notes = new SwapNotes((note) => onNote?.(note), "may change");
    this.#onReordered = onReordered;
  }

  /** `live` is the command that has been given this call. */
  take(call: ByteCall, live: ByteCallHead): void {
    const folder = factOf(call.request, "folder");
    const recent = this.#recent.get(folder) ?? [];
    for (const other of recent.toReversed()) {
      const [first, second] = startedBefore(live, other.live) ? [call, other.call] : [other.call, call];
      if (!endedBefore(second, first) || startedBefore(first.request, second.request)) continue;
      if (this.#onReordered) this.#onReordered(first, second);
      else this.#notes.add(second, first, folder, () => "the folder");
      break;
    }
    this.#recent.set(folder, [...recent.slice(1 - RECENT_COMMANDS), { call, live }]);
  }
}

/** False where that isn't known. */
function startedBefore(one: ByteCallHead, other: ByteCallHead): boolean {
  const isOneStarter = factOf(one, "starter") === factOf(other, "starter");
  return isOneStarter && Number(factOf(one, "turn")) < Number(factOf(other, "turn"));
}
