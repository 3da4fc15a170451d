import { holdsPlaceholder } from "../../../model/placeholders.ts";
import { parameterTexts, statementsIn } from "../request.ts";
import { mayWrite } from "../sql/actions.ts";
import type { Statement } from "../sql/statements.ts";
import type { Step } from "./step.ts";

function writeIn({ asks }: Step): Statement | undefined {
  return asks?.kind === "statement" ? statementsIn(asks.request).find(({ action }) => mayWrite(action)) : undefined;
}

/** Tells which of a connection's statements a fork must keep from the real database. */
export class Objections {
  /** The first write of the current transaction that the real database has not been sent. */
  #unsent: Step | undefined;

  /** For a step that may write, gives its call's `objection`. It must be asked as each call begins, in order. */
  to(step: Step): (() => string | undefined) | undefined {
    const { asks } = step;
    if (!asks || !writeIn(step)) return undefined;
    const earlier =
      this.#unsent?.asks?.transaction === asks.transaction && !this.#unsent.call?.isLive ? this.#unsent : undefined;
    this.#unsent = earlier ?? step;
    return () => {
      const replayed = earlier && !earlier.call?.isLive && writeIn(earlier);
      if (replayed) {
        const name = `${replayed.command} ${replayed.table ?? ""}`.trimEnd();
        return `the database never saw its transaction's earlier write (${name}), and would commit only part of it; fork before that write`;
      }
      const index = parameterTexts(asks.request).findIndex(
        (text) => text && holdsPlaceholder(text) && !/\s/.test(text),
      );
      if (index < 0) return undefined;
      return `it would write a placeholder from the recording, as $${index + 1}; fork before the call that gave out that credential`;
    };
  }
}
